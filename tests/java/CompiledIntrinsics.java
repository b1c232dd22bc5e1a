// modes: trained-exe
import java.lang.invoke.*;
import java.lang.reflect.Array;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.atomic.*;

/** The library methods that the compiler builds itself, and constant method handles. Every round must agree. */
public class CompiledIntrinsics {
  interface Body { void run(List<Object> out) throws Throwable; }

  static void report(String name, int rounds, Body body) throws Throwable {
    String first = null;
    for (int i = 0; i < rounds; i++) {
      List<Object> out = new ArrayList<>();
      body.run(out);
      String text = Arrays.deepToString(out.toArray());
      if (first == null) first = text;
      if (!text.equals(first)) System.out.println(name + " differs in round " + i);
    }
    System.out.println(name + " " + first.length() + " " + first.hashCode());
  }

  static void attempt(List<Object> out, Body body) throws Throwable {
    try { body.run(out); } catch (RuntimeException e) { out.add(e.getClass().getName()); }
  }

  static final String[] TEXTS = {"", "a", "abc", "abcd", "abcde", "abcdefghijkl", "abcdefghijkm", "\u00e9t\u00e9", "\u20acuro",
                                 "x".repeat(70) + "abc", "x".repeat(70) + "abd", "x".repeat(19) + "\u00ff", "y".repeat(17) + "\u0100"};

  static void strings(List<Object> out) throws Throwable {
    for (String a : TEXTS) {
      char[] chars = a.toCharArray();
      out.addAll(List.of(new String(chars).hashCode(), a.getBytes(StandardCharsets.UTF_8), a.indexOf('c', 1), a.indexOf(0xE9),
                         Arrays.hashCode(chars), Arrays.hashCode(a.getBytes(StandardCharsets.ISO_8859_1)),
                         StandardCharsets.UTF_8.encode(CharBuffer.wrap(chars)).remaining(), new StringBuilder(a).reverse()));
      attempt(out, o -> o.add(a.charAt(3)));
      for (String b : TEXTS) {
        out.addAll(List.of(a.equals(new String(b.toCharArray())), a.compareTo(b), a.indexOf(b), a.indexOf(b, 2), a.startsWith(b),
                           Arrays.mismatch(chars, b.toCharArray())));
      }
    }
  }

  static class Deep1 {} static class Deep2 extends Deep1 {} static class Deep3 extends Deep2 {} static class Deep4 extends Deep3 {}
  static class Deep5 extends Deep4 {} static class Deep6 extends Deep5 {} static class Deep7 extends Deep6 {}
  static class Deep8 extends Deep7 implements Cloneable {} static class Deep9 extends Deep8 {}

  static final Object[] OBJECTS = {null, "s", 1, new int[1], new String[2], new List<?>[1][1], new ArrayList<>(), new Deep7(), new Deep9()};
  static final Class<?>[] CLASSES = {Object.class, String.class, List.class, Collection.class, Cloneable.class, int.class, int[].class,
                                     Object[].class, CharSequence[].class, Collection[][].class, Deep8.class, Deep9.class};

  static void types(List<Object> out) throws Throwable {
    for (Class<?> type : CLASSES) {
      out.addAll(Arrays.asList(type.getSuperclass(), List.class.isAssignableFrom(type), Object.class.isAssignableFrom(type),
                               Object[].class.isAssignableFrom(type), Array.newInstance(type, 1).getClass()));
      for (Class<?> other : CLASSES) out.add(type.isAssignableFrom(other));
      for (Object object : OBJECTS) out.add(type.isInstance(object));
    }
    for (Object o : OBJECTS) {
      out.addAll(List.of(o instanceof List, o instanceof Cloneable, o instanceof Object[], o instanceof CharSequence[], o instanceof Deep8,
                         o instanceof Number, o != null && o.getClass() == String.class, (System.identityHashCode(o) == 0) == (o == null)));
      attempt(out, list -> list.add(Array.getLength(o)));
      attempt(out, list -> list.add((Deep8) o == null));
      for (Object[] array : new Object[][] {new Cloneable[1], new Deep8[1], new Object[1]}) attempt(out, list -> array[0] = o);
    }
    for (int count = 0; count < 20; count++) {
      byte[] bytes = "abcdefghijklmnopqrstuvwxyz".getBytes(StandardCharsets.ISO_8859_1);
      System.arraycopy(bytes, count % 3, bytes, 1, count);
      out.add(bytes);
    }
    int[] numbers = {1, 2, 3, 4, 5};
    System.arraycopy(numbers, 0, numbers, 1, 4);
    out.add(numbers.clone());
    attempt(out, list -> System.arraycopy(numbers, 3, numbers, 0, 3));
    attempt(out, list -> System.arraycopy(OBJECTS, 0, new String[9], 0, 9));
  }

  volatile long count;
  byte small;
  static final VarHandle COUNT, SMALL, ELEMENT = MethodHandles.arrayElementVarHandle(String[].class);
  static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final MethodHandle CONCAT, SIZE, CHANGING;
  static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      COUNT = lookup.findVarHandle(CompiledIntrinsics.class, "count", long.class);
      SMALL = lookup.findVarHandle(CompiledIntrinsics.class, "small", byte.class);
      CONCAT = lookup.findVirtual(String.class, "concat", MethodType.methodType(String.class, String.class));
      SIZE = lookup.findVirtual(Collection.class, "size", MethodType.methodType(int.class));
      CHANGING = SITE.dynamicInvoker();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
  static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(16);
  static final MethodHandle[] CONSTANTS = {MethodHandles.constant(int.class, 1), MethodHandles.constant(int.class, 2)};

  record Pair(int left, String right) {}

  static void handles(List<Object> out) throws Throwable {
    CompiledIntrinsics holder = new CompiledIntrinsics();
    String[] names = {"a"};
    byte[] bytes = {1, 2, 3, 4, 5};
    out.addAll(List.of((long) COUNT.getAndAdd(holder, 5L), COUNT.compareAndSet(holder, 4L, 9L), COUNT.compareAndSet(holder, 5L, -1L),
                       holder.count, (byte) SMALL.getAndAdd(holder, (byte) -3), holder.small, (String) ELEMENT.getAndSet(names, 0, "b"),
                       names[0], (int) VIEW.get(bytes, 1), new AtomicInteger(3).addAndGet(4), DIRECT.putLong(3, -2L).getShort(9),
                       (String) CONCAT.invokeExact("x", "y"), (int) SIZE.invoke(Set.of(1, 2)), (int) SIZE.invoke(List.of())));
    out.addAll(List.of(new Pair(1, "a").equals(new Pair(1, "a")), new Pair(1, "a").equals(""), new Pair(2, "b").hashCode(),
                       MethodHandles.lookup().lookupClass()));
    for (MethodHandle target : CONSTANTS) {
      SITE.setTarget(target);
      out.add((int) CHANGING.invokeExact());
    }
    attempt(out, list -> list.add((String) CONCAT.invokeExact((String) null, "y")));
    attempt(out, list -> list.add((int) CONCAT.invokeExact(1)));
    attempt(out, list -> ELEMENT.setVolatile(names, 1, "c"));
  }

  public static void main(String[] args) throws Throwable {
    report("strings", 200, CompiledIntrinsics::strings);
    report("types", 200, CompiledIntrinsics::types);
    report("handles", 3000, CompiledIntrinsics::handles);
  }
}
