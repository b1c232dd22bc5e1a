// vm: -ea:Reflective$Checked -da:Reflective
// What the VM tells java.lang.reflect and java.lang.invoke about classes and members.
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

public class Reflective {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.METHOD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
    @interface Mark { String value() default "plain"; long weight() default 7; double share() default 0.5; }

    sealed interface Shape permits Square, Dot { default String kind() { return "shape"; } }
    record Square(@Mark("side") int side, List<@Mark String> tags) implements Shape { Square {} }
    enum Dot implements Shape { ONE }
    static class Checked {}

    abstract static class Base<T extends Comparable<T>> implements Runnable {
        static volatile long counter = 3;
        protected transient T value;
        @Mark abstract <E extends Exception> T pick(@Mark("first") T a, int... rest) throws E, java.io.IOException;
        private static double widen(long a, double b) { return a + b; }
    }

    static void show(Callable<?> action) {
        try {
            Object result = action.call();
            System.out.println(result instanceof Object[] array ? Arrays.deepToString(array) : result);
        } catch (Throwable e) {
            System.out.println(e.toString().replaceAll("@\\w+", "") + (e.getCause() == null ? "" : " <- " + e.getCause().getClass()));
        }
    }

    static List<String> sorted(Object[] items) { return Arrays.stream(items).map(Object::toString).sorted().toList(); }

    static void classes() {
        class Local {}
        Object anonymous = new Object() {};
        for (Class<?> c : List.of(Base.class, Square.class, Shape.class, Dot.class, Mark.class, Local.class,
                anonymous.getClass(), int.class, void.class, int[][].class, Base[].class)) {
            show(() -> new Object[] {c.toGenericString(), c.getSimpleName(), c.getSuperclass(), c.getInterfaces(),
                c.getModifiers(), c.accessFlags(), c.getDeclaringClass(), c.getEnclosingMethod(), c.getNestHost(),
                c.getPermittedSubclasses(), c.getRecordComponents(), c.getModule().getName(),
                sorted(c.getDeclaredFields()), sorted(c.getDeclaredMethods()), sorted(c.getDeclaredConstructors()),
                Object.class.isAssignableFrom(c)});
        }
        show(() -> sorted(Reflective.class.getDeclaredClasses()) + " " + sorted(Base.class.getNestMembers()));
        for (String name : List.of("[[I", "[Ljava.lang.String;", "java/lang/String", "int", "[V", "", "[Lno.Such;")) {
            show(() -> Class.forName(name));
        }
        show(() -> Checked.class.desiredAssertionStatus() + " " + Reflective.class.desiredAssertionStatus());
        show(() -> String.class.getPackage());
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (p, m, a) -> null);
        show(() -> Arrays.stream(Package.getPackages()).filter(p -> p.getName().matches("java.util|jdk.proxy.*")).toList());
    }

    static void members() throws Exception {
        Method pick = Base.class.getDeclaredMethod("pick", Comparable.class, int[].class);
        show(() -> new Object[] {pick.toGenericString(), pick.getAnnotation(Mark.class).weight(),
            pick.getParameters()[0].getAnnotation(Mark.class).value(), pick.getAnnotatedReturnType().getAnnotations().length});
        show(() -> Square.class.getDeclaredConstructors()[0].getParameters());
        show(() -> Square.class.getRecordComponents()[0].getAnnotation(Mark.class).value());
        Method widen = Base.class.getDeclaredMethod("widen", long.class, double.class);
        show(() -> widen.invoke(null, 'a', 1.5f));
        show(() -> widen.invoke(null, 1.0, 1.0));
        show(() -> Base.class.getDeclaredConstructor().newInstance());
        show(() -> Base.class.getDeclaredField("counter").get(null));
        show(() -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(MethodHandles.zero(int.class), (Object) null));
    }

    static void arrays() {
        show(() -> Array.getDouble(new char[] {'a'}, 0) + " " + Array.getLong(new byte[] {-2}, 0));
        show(() -> Array.getShort(new char[1], 0));
        show(() -> Array.getInt(new Integer[] {1}, 0));
        show(() -> Array.get("text", 0));
        show(() -> Array.get(new long[1], 1));
        show(() -> { float[] a = new float[1]; Array.set(a, 0, 3L); return a[0]; });
        show(() -> { Array.set(new String[1], 0, 1); return null; });
        show(() -> { Array.set(new int[1], 0, null); return null; });
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(int.class, 2, -1));
        show(() -> Array.newInstance(String.class, 2, 1));
        show(() -> Array.newInstance(int[].class, new int[255]));
    }

    static void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType text = MethodType.methodType(String.class);
        for (Class<?> c : List.of(Shape.class, Square.class)) {
            MethodHandle kind = lookup.findVirtual(c, "kind", text);
            System.out.println(lookup.revealDirect(kind) + " " + kind.invoke(new Square(1, null)));
        }
        show(() -> lookup.revealDirect(lookup.findVirtual(Base.class, "run", MethodType.methodType(void.class))));
        show(() -> lookup.revealDirect(lookup.findVirtual(Shape.class, "toString", text)));
        show(() -> lookup.findStatic(Shape.class, "kind", text).type());
        show(() -> lookup.findVirtual(Shape.class, "missing", text));
        show(() -> lookup.findGetter(Base.class, "missing", int.class));
        show(() -> lookup.findSetter(Square.class, "side", int.class).type());
        System.out.println(((int[]) lookup.findVirtual(int[].class, "clone", MethodType.methodType(Object.class)).invoke(new int[3])).length);
        System.out.println(lookup.findStaticVarHandle(Base.class, "counter", long.class).getAndAdd(2L) + " " + Base.counter);
        MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 1));
        MethodHandle invoker = site.dynamicInvoker();
        site.setTarget(MethodHandles.constant(int.class, 2));
        System.out.println((int) invoker.invokeExact());
        System.out.println(((Class<?>) lookup.findStatic(Class.class, "forName", MethodType.methodType(Class.class, String.class)).invoke("Reflective$Dot")).getName());
    }

    static void stacks() throws Exception {
        Runnable walk = () -> {
            System.out.println(StackWalker.getInstance().walk(s -> s.map(f -> f + "@" + f.getByteCodeIndex()).toList()).toString());
            for (StackTraceElement e : new Throwable().getStackTrace()) System.out.println(e);
        };
        Runnable.class.getMethod("run").invoke(walk);
        System.out.println(StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass());
    }

    static long depth(int more) { return more > 0 ? depth(more - 1) : StackWalker.getInstance().walk(s -> s.count()); }

    public static void main(String[] args) throws Throwable {
        classes();
        members();
        arrays();
        handles();
        show(() -> depth(100));
        stacks();
    }
}
