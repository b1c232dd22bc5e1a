// The errors for classes that javac would not have written.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.util.function.Consumer;

public class MalformedLinks {
    abstract static class Hidden {}
    interface Secret {}
    public sealed interface Closed permits Only {}
    record Only() implements Closed {}
    public abstract static class Base { public void run() {} }

    static class Definer extends ClassLoader {
        Definer() { super("definer", MalformedLinks.class.getClassLoader()); }

        Class<?> define(String name, Consumer<ClassBuilder> body) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of(name), body);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static ClassDesc of(Class<?> type) { return type.describeConstable().get(); }

    static Consumer<ClassBuilder> extending(ClassDesc parent) {
        return c -> c.withSuperclass(parent).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
            b -> b.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
    }

    static void show(Consumer<ClassBuilder> body) {
        try {
            System.out.println(new Definer().define("Made", body));
        } catch (IllegalAccessError e) {
            System.out.println(e.toString().replaceAll("@\\w+", ""));
        } catch (LinkageError e) {
            System.out.println(e.getClass());
        }
    }

    public static void main(String[] args) throws Exception {
        show(c -> c.withSuperclass(of(Hidden.class)));
        show(c -> c.withInterfaceSymbols(of(Secret.class)));
        show(c -> c.constantPool().nameAndTypeEntry(c.constantPool().utf8Entry("m"), c.constantPool().utf8Entry("(L[;)V")));
        show(c -> c.withInterfaceSymbols(of(Closed.class)));

        Definer definer = new Definer();
        ClassDesc self = ClassDesc.of("Unnamable");
        try {
            java.lang.invoke.MethodHandles.lookup().defineHiddenClass(ClassFile.of().build(self, c -> c.withMethodBody("self",
                MethodTypeDesc.of(self), 0, b -> b.aload(0).areturn())), true);
        } catch (NoClassDefFoundError e) {
            System.out.println(e);
        }
        var missing = MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, CD_Object, "none", MethodTypeDesc.of(ClassDesc.of("None")));
        try {
            definer.define("Handle", c -> c.withMethodBody("get", MethodTypeDesc.of(CD_Object), ACC_PUBLIC | ACC_STATIC,
                b -> b.ldc(missing).areturn())).getMethod("get").invoke(null);
        } catch (ReflectiveOperationException e) {
            System.out.println(e.getCause());
        }
        definer.define("Middle", extending(of(Base.class)).andThen(c -> c.withFlags(ACC_PUBLIC | ACC_ABSTRACT)
            .withMethod("run", MTD_void, ACC_PUBLIC | ACC_ABSTRACT, m -> {})));
        try {
            ((Base) definer.define("Leaf", extending(ClassDesc.of("Middle"))).getConstructor().newInstance()).run();
        } catch (AbstractMethodError e) {
            System.out.println(e.getMessage());
        }
    }
}
