// Selection of methods and the errors of linking, on classes that javac would not emit together.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.function.Consumer;

public class Linkage {
    static final MethodTypeDesc GIVES_STRING = MethodTypeDesc.of(CD_String);
    static final Map<String, byte[]> FILES = new HashMap<>();
    static final ClassLoader LOADER = new ClassLoader() {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!FILES.containsKey(name)) throw new ClassNotFoundException(name);
            return defineClass(name, FILES.get(name), 0, FILES.get(name).length);
        }
    };

    static ClassDesc type(String name) {
        return ClassDesc.of(name);
    }

    // `method` holds the flags of a method m() that returns the class's name, or is negative for none.
    static void define(String name, int flags, String parent, int method, String... interfaces) {
        FILES.put(name, ClassFile.of().build(type(name), builder -> {
            builder.withFlags(flags).withSuperclass(type(parent));
            builder.withInterfaceSymbols(Arrays.stream(interfaces).map(Linkage::type).toList());
            if ((flags & ACC_INTERFACE) == 0) {
                builder.withField("hidden", CD_int, ACC_PRIVATE).withField("fixed", CD_int, ACC_PUBLIC | ACC_FINAL);
                builder.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(type(parent), INIT_NAME, MTD_void).return_());
            }
            if (method >= 0) {
                builder.withMethod("m", GIVES_STRING, method, body -> {
                    if ((method & ACC_ABSTRACT) == 0) body.withCode(code -> code.ldc(name).areturn());
                });
            }
        }));
    }

    static CodeBuilder make(CodeBuilder code, String name) {
        return code.new_(type(name)).dup().invokespecial(type(name), INIT_NAME, MTD_void);
    }

    // Runs twice, since a failed resolution must fail again.
    static void check(String what, Consumer<CodeBuilder> body) throws Exception {
        String name = "p.Check" + FILES.size();
        FILES.put(name, ClassFile.of().build(type(name), builder -> builder.withFlags(ACC_PUBLIC)
                .withMethodBody("run", GIVES_STRING, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::areturn))));
        System.out.print(what + ":");
        for (int i = 0; i < 2; i++) {
            try {
                System.out.print(" " + LOADER.loadClass(name).getMethod("run").invoke(null));
            } catch (InvocationTargetException e) {
                System.out.print(" " + e.getCause().getClass().getSimpleName());
            } catch (LinkageError e) {
                System.out.print(" " + e.getClass().getSimpleName());
            }
        }
        System.out.println();
    }

    static void callVirtual(String named, String receiver) throws Exception {
        check(named + " on " + receiver, code -> make(code, receiver).invokevirtual(type(named), "m", GIVES_STRING));
    }

    static void callInterface(String named, String receiver) throws Exception {
        check(named + " on " + receiver, code -> make(code, receiver).invokeinterface(type(named), "m", GIVES_STRING));
    }

    record Generic<T>(T value) {}

    // The builder would merge the two, so the last attribute, which is empty, is repeated by hand.
    static byte[] withAttributeTwice() {
        byte[] once = ClassFile.of().build(type("p.Twice"), builder -> builder.withFlags(ACC_PUBLIC)
                .with(java.lang.classfile.attribute.RuntimeInvisibleAnnotationsAttribute.of()));
        int size = 8;
        byte[] twice = Arrays.copyOf(once, once.length + size);
        System.arraycopy(once, once.length - size, twice, once.length, size);
        twice[once.length - size - 1] = 2;
        return twice;
    }

    static class Failing {
        static final int VALUE = Integer.parseInt("x");
    }

    public static void main(String[] args) throws Exception {
        String object = "java.lang.Object";
        int face = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
        define("p.A", ACC_PUBLIC, object, 0);
        define("q.B", ACC_PUBLIC, "p.A", ACC_PUBLIC);
        define("p.C", ACC_PUBLIC, "q.B", ACC_PUBLIC);
        define("p.Widens", ACC_PUBLIC, "p.A", ACC_PUBLIC);
        define("q.Through", ACC_PUBLIC, "p.Widens", ACC_PUBLIC);
        for (String receiver : List.of("q.B", "p.C", "q.Through")) callVirtual("p.A", receiver);

        define("p.I", face, object, ACC_PUBLIC);
        define("p.J", face, object, ACC_PUBLIC);
        define("p.Refines", face, object, ACC_PUBLIC, "p.I");
        define("p.Withdraws", face, object, ACC_PUBLIC | ACC_ABSTRACT, "p.I");
        define("p.Specific", ACC_PUBLIC, object, -1, "p.I", "p.Refines");
        define("p.Conflict", ACC_PUBLIC, object, -1, "p.I", "p.J");
        define("p.Lacks", ACC_PUBLIC, object, -1, "p.Withdraws");
        define("p.Shy", ACC_PUBLIC, "p.A", -1, "p.I");
        for (String receiver : List.of("p.Specific", "p.Lacks", "p.Shy", "p.A")) callInterface("p.I", receiver);
        for (String receiver : List.of("p.Specific", "p.Conflict", "p.Lacks")) callVirtual(receiver, receiver);

        define("p.Final", ACC_PUBLIC | ACC_FINAL, object, -1);
        define("p.HasFinal", ACC_PUBLIC, object, ACC_PUBLIC | ACC_FINAL);
        define("q.Hidden", 0, object, -1);
        define("p.Circle", ACC_PUBLIC, "p.Round", -1);
        define("p.Round", ACC_PUBLIC, "p.Circle", -1);
        define("p.Abstract", ACC_PUBLIC | ACC_ABSTRACT, object, -1);
        for (String parent : List.of("p.Final", "p.HasFinal", "q.Hidden", "p.I", "p.Missing", "p.Circle")) {
            define("p.Sub" + parent.substring(2), ACC_PUBLIC, parent, ACC_PUBLIC);
            check("extends " + parent, code -> make(code, "p.Sub" + parent.substring(2)).pop().ldc("made"));
        }
        check("abstract", code -> make(code, "p.Abstract").pop().ldc("made"));
        check("inaccessible class", code -> make(code, "q.Hidden").pop().ldc("made"));
        check("unexported class", code -> code.ldc(type("jdk.internal.misc.VM")).pop().ldc("found"));
        check("private field", code -> make(code, "p.A").getfield(type("p.A"), "hidden", CD_int).pop().ldc("read"));
        check("final field", code -> make(code, "p.A").iconst_1().putfield(type("p.A"), "fixed", CD_int).ldc("written"));
        check("missing field", code -> code.getstatic(type("p.A"), "absent", CD_String));
        check("field as static", code -> code.getstatic(type("p.A"), "fixed", CD_int).pop().ldc("read"));
        check("missing method", code -> code.invokestatic(type("p.A"), "absent", GIVES_STRING));
        check("method as static", code -> code.invokestatic(type("p.A"), "m", GIVES_STRING));
        check("class as interface", code -> make(code, "p.A").invokeinterface(type("p.A"), "m", GIVES_STRING));

        FILES.put("p.Unused", ClassFile.of().build(type("p.Unused"), builder -> builder.withFlags(ACC_PUBLIC)
                .constantPool().nameAndTypeEntry(INIT_NAME, MethodTypeDesc.of(CD_double))));
        check("unused constant", code -> code.ldc(type("p.Unused")).pop().ldc("loaded"));
        FILES.put("p.Twice", withAttributeTwice());
        check("attribute twice", code -> code.ldc(type("p.Twice")).pop().ldc("loaded"));
        System.out.println("interned signature " + (Generic.class.getRecordComponents()[0].getGenericSignature() == "TT;"));

        for (int i = 0; i < 2; i++) {
            try {
                System.out.println(Failing.VALUE);
            } catch (LinkageError e) {
                System.out.println(e + " from " + e.getCause());
            }
        }
    }
}
