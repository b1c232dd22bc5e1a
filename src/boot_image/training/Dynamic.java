package training;

import static training.Main.use;

import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Class loading, linking, reflection and method handles. */
final class Dynamic {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Label {
        String value();

        int[] sizes() default {1};
    }

    /** Loaded afresh in each round, so that its lambdas, concatenations and switches are linked again. */
    @Label("bean")
    public static final class Bean implements Supplier<String> {
        private sealed interface Shape {}

        private record Square(int side, String name) implements Shape {}

        private record Circle(double radius) implements Shape {}

        @Label("name")
        private String name = "bean";
        private int count;
        private long total;
        private boolean active;
        private Map<String, List<int[]>> history;

        public Bean() {}

        public Bean(String name, int count) {
            this.name = name;
            this.count = count;
        }

        public static int twice(int value) { return 2 * value; }
        public static Object first(Object one, Object other) { return one; }
        public String getName() { return name; }
        public void setName(String name) { this.name = name; }
        public int getCount() { return count; }
        public void setCount(int count) { this.count = count; }
        public boolean isActive() { return active; }
        public void reset() { history = null; }
        public String join(String one, String other) { return one + other; }

        @Override
        public String get() {
            Shape shape = count > 0 ? new Circle(count) : new Square(count, name);
            IntBinaryOperator add = (a, b) -> a + b + count;
            Supplier<String> lower = name::toLowerCase;
            Runnable nothing = () -> {};
            nothing.run();
            String kind = switch (shape) {
                case Square(int side, String label) -> label + side;
                case Circle circle -> "round " + circle.radius();
            };
            return kind + shape + shape.hashCode() + shape.equals(shape) + add.applyAsInt(1, 2) + lower.get() + total + history;
        }
    }

    private Dynamic() {}

    static void run(int round) throws Exception {
        URL[] jar = {Dynamic.class.getProtectionDomain().getCodeSource().getLocation()};
        try (var loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = Class.forName(Bean.class.getName(), true, loader);
            Object bean = type.getConstructor().newInstance();
            use(((Supplier<?>) bean).get());
            reflect(type, bean);
            use(Proxy.newProxyInstance(loader, new Class<?>[] {Comparable.class}, (self, method, arguments) -> "proxy"));
            for (String name : List.of("Text", "Containers", "Numbers", "InputOutput")) use(loader.loadClass("training." + name));
            use(ServiceLoader.load(Runnable.class, loader).findFirst());
        }
        try (InputStream in = Dynamic.class.getResourceAsStream("Main.class")) {
            use(in.readAllBytes().length + Collections.list(ClassLoader.getSystemResources("META-INF/MANIFEST.MF")).size());
        }
        try {
            Class.forName("training.Missing" + round);
        } catch (ClassNotFoundException e) {
            use(e.getStackTrace().length);
        }
        Logger.getLogger("training.round" + round).log(Level.FINE, "not shown");
        handles();
    }

    private static Object[] argumentsFor(Class<?>[] types) {
        return Arrays.stream(types).map(type -> type == int.class ? (Object) 1 : "text").toArray();
    }

    private static void reflect(Class<?> type, Object bean) throws Exception {
        use(type.getSimpleName() + type.getPackage() + Arrays.toString(type.getAnnotations()) + type.getGenericInterfaces()[0]);
        for (Field field : type.getDeclaredFields()) {
            field.setAccessible(true);
            field.set(bean, field.get(bean));
            use(field.getGenericType() + Arrays.toString(field.getAnnotations()));
        }
        for (Method method : type.getMethods()) {
            if (method.getDeclaringClass() == type) use(method.invoke(bean, argumentsFor(method.getParameterTypes())));
            use(method.getGenericReturnType() + " " + method.getParameterAnnotations().length);
        }
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            use(constructor.newInstance(argumentsFor(constructor.getParameterTypes())).getClass());
        }
    }

    private static void handles() throws Exception {
        MethodHandle concat = MethodHandles.lookup().findVirtual(String.class, "concat", MethodType.methodType(String.class, String.class));
        MethodHandle isEmpty = MethodHandles.lookup().findVirtual(String.class, "isEmpty", MethodType.methodType(boolean.class));
        MethodHandle guarded = MethodHandles.guardWithTest(isEmpty, MethodHandles.identity(String.class), concat.bindTo("a"));
        try {
            use(MethodHandles.dropArguments(MethodHandles.filterReturnValue(guarded, isEmpty), 1, int.class).invoke("b", 1));
            use(MethodHandles.insertArguments(concat, 1, "c").invokeWithArguments("d"));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
