// vm: -XX:-OmitStackTraceInFastThrow
// modes: trained-exe
import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;

/** Trains code on one path, then takes another: side exits, exceptions, loops entered midway and late subclasses. */
public class CompiledControl {
  static final int WARM = 20_000;

  /** Runs `body` with 0 until it is compiled, then with each of the other cases. */
  static void probe(String name, int cases, IntFunction<Object> body) {
    for (int i = 0; i < WARM; i++) body.apply(0);
    for (int round = 0; round < 40; round++) {
      StringBuilder line = new StringBuilder(name);
      for (int i = 0; i < cases; i++) {
        try {
          line.append(" | ").append(body.apply(i));
        } catch (RuntimeException | LinkageError e) {
          line.append(e.getClass().getSimpleName()).append(ownFrames(e));
        }
      }
      if (round % 39 == 0) System.out.println(line);
    }
  }

  static List<String> ownFrames(Throwable thrown) {
    return Arrays.stream(thrown.getStackTrace())
        .takeWhile(frame -> !frame.getMethodName().startsWith("lambda$"))
        .map(frame -> frame.getMethodName() + ":" + frame.getLineNumber())
        .toList();
  }

  static int inner(int[] array, Object object, int i) {
    if (i == 1) return array[5];
    if (i == 2) return ((int[]) null).length;
    if (i == 3) return (Integer) object;
    if (i == 4) return 1 / (i - 4);
    if (i == 5) return new int[-i].length;
    if (i == 6) ((Object[]) new String[1])[0] = array;
    if (i == 7) throw new IllegalStateException();
    return array[0];
  }
  static int middle(int i) { return 1 + inner(new int[] {3}, "text", i); }

  static final Object LOCK = new Object();
  static synchronized int locked(int i) { return middle(i); }
  static String handlers(int i) {
    long wide = 1L << 40;
    double real = 2.5;
    StringBuilder steps = new StringBuilder();
    try {
      synchronized (LOCK) {
        try {
          wide += locked(i);
          real *= 2;
        } catch (NullPointerException | ClassCastException e) {
          steps.append("inner ");
        } finally {
          wide++;
        }
      }
    } catch (IndexOutOfBoundsException | ArithmeticException e) {
      steps.append("outer ");
    } finally {
      if (Thread.holdsLock(LOCK) || Thread.holdsLock(CompiledControl.class)) steps.append("LEAKED ");
    }
    return steps + "" + wide + "/" + real;
  }

  static class Point {
    int x; long y; Point next;
    Point(int x, long y) { this.x = x; this.y = y; }
    synchronized void move(int by) { x += by; }
  }
  static Point leaked;
  static Object localObjects(int i) {
    Point first = new Point(i, 7);
    Point alias = first;
    first.next = new Point(2, -1);
    for (int step = 0; step < 3; step++) first.x += first.next.x + step;
    new Point(1, 1).move(i);
    if (i == 1) leaked = first;
    if (i == 2) { alias.y = 9; return first.y + ":" + (alias == first) + first.next.y; }
    return first.x + first.y + (leaked == first ? 100 : 0);
  }

  interface Shape { int sides(); default int corners() { return sides(); } }
  abstract static class Base implements Shape { int twice() { return 2 * sides() + corners(); } int late() { return 1; } }
  static class Triangle extends Base { public int sides() { return 3; } }
  static class Square extends Base { public int sides() { return 4; } public int corners() { return -4; } }
  static class Late extends Triangle { int late() { return 2; } }
  static Base shape(int i) { return i == 0 ? new Triangle() : i == 1 ? new Square() : i == 2 ? new Late() : null; }

  static class Lazy { static int value = 5; static { System.out.println("Lazy initialised"); } }
  static class Broken { static int value = 1 / Integer.parseInt("0"); }

  static long nestedLoops(int n) {
    long sum = 0;
    double scale = 0.5;
    int[] cells = new int[64];
    for (int a = 0; a < 3; a++) {
      String tag = "t" + a;
      for (int b = 0; b < n; b++) {
        for (int c = cells.length - 1; c >= 0; c--) cells[c] += b ^ c;
        if (a == 2 && b == n - 2) scale += tag.length();
        sum += cells[b & 63];
      }
    }
    try {
      for (int i = 0; i <= cells.length; i++) sum += cells[i];
    } catch (ArrayIndexOutOfBoundsException e) {
      sum = -sum;
    }
    return sum + (long) (scale * 10);
  }

  /** The lengths are read ahead of the loop, where the arrays may still be null. */
  static int addArrays(int i) {
    int[] sums = new int[40];
    int[] terms = i == 1 || i == 2 ? null : new int[i == 3 ? 33 : 40];
    int count = i == 2 ? 0 : 40;
    try {
      for (int k = 0; k < count; k++) sums[k] = k + terms[k];
    } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
      return -sums[32] - sums[33] - 1;
    }
    return sums[39];
  }

  static int depth(int n) { return depth(n + 1) + 1; }

  /** Two blocks that jump to each other and can both be entered from outside, which Java source cannot express. */
  static MethodHandle irreducibleLoop() throws ReflectiveOperationException {
    byte[] bytes = ClassFile.of().build(ClassDesc.of("Irreducible"), type -> type.withMethodBody(
        "run", MethodTypeDesc.ofDescriptor("(I)I"), ClassFile.ACC_STATIC, code -> {
          Label left = code.newLabel(), right = code.newLabel(), done = code.newLabel();
          code.iconst_0().istore(1).iload(0).iconst_1().iand().ifne(right)
              .labelBinding(left).iinc(1, 3).iinc(0, -1).iload(0).iflt(done)
              .labelBinding(right).iload(1).iconst_2().imul().istore(1).iload(1).bipush(100).if_icmplt(left)
              .labelBinding(done).iload(1).ireturn();
        }));
    MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
    return lookup.findStatic(lookup.lookupClass(), "run", MethodType.methodType(int.class, int.class));
  }

  public static void main(String[] args) throws Throwable {
    probe("checks", 8, i -> middle(i));
    probe("handlers", 8, i -> handlers(i));
    probe("arrays", 4, i -> addArrays(i));
    probe("objects", 3, i -> localObjects(i));
    probe("hierarchy", 4, i -> shape(i).twice() * 10 + shape(i).late());
    probe("initialisation", 3, i -> i == 0 ? 0 : i == 1 ? Lazy.value : Broken.value);
    System.out.println(nestedLoops(WARM));
    for (int i = 0; i < 3; i++) {
      try { depth(0); } catch (StackOverflowError e) { System.out.println("overflow in " + e.getStackTrace()[0].getMethodName()); }
    }
    MethodHandle loop = irreducibleLoop();
    long sum = 0;
    for (int i = 0; i < WARM; i++) sum = sum * 31 + (int) loop.invokeExact(i < WARM / 2 ? i % 4 * 2 + 1 : i % 9);
    System.out.println(sum);
  }
}
