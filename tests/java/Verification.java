import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.util.function.Consumer;

/** Links good and bad classes of the versions that are checked, inferred, and either. */
public class Verification extends ClassLoader {
  static final ClassDesc MISSING = ClassDesc.of("Missing");

  public static void main(String[] args) {
    check("good", code -> code.aload(0).areturn());
    check("int as reference", code -> code.iconst_0().areturn());
    check("split long", code -> code.lconst_0().pop().pop().aload(0).areturn());
    check("unset local", code -> code.aload(1).areturn());
    check("uninitialized", code -> code.new_(CD_Object).areturn());
    check("wrong class", code -> code.aload(0).invokevirtual(CD_Integer, "toString", MethodTypeDesc.of(CD_String)).areturn());
    check("any class for an interface",
        code -> code.aload(0).invokeinterface(CD_List, "getFirst", MethodTypeDesc.of(CD_Object)).areturn());
    check("protected", code -> code.aload(0).invokevirtual(CD_Object, "clone", MethodTypeDesc.of(CD_Object)).areturn());
    check("missing class, not needed", code -> code.aload(0).checkcast(MISSING).areturn());
    check("missing class, needed", code -> code.aload(0).checkcast(MISSING).athrow());
    check("no stack map", code -> {
      Label end = code.newLabel();
      code.aload(0).ifnull(end).labelBinding(end).aload(0).areturn();
    });
  }

  static void check(String name, Consumer<CodeBuilder> body) {
    System.out.print(name + ":");
    for (int version : new int[] {49, 50, 69}) {
      byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Subject"), type -> type
          .withVersion(version, 0)
          .withMethodBody("run", MethodTypeDesc.of(CD_Object, CD_String), ClassFile.ACC_STATIC, body));
      try {
        Class.forName("Subject", true, new Verification().defineClass(null, bytes, 0, bytes.length).getClassLoader());
        System.out.print(" accepted");
      } catch (LinkageError | ClassNotFoundException error) {
        System.out.print(" " + error.getClass().getSimpleName());
      }
    }
    System.out.println();
  }
}
