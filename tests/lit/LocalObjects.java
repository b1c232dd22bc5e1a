// RUN: %javac -d %t %s
// RUN: %coldbrew run -Xcb:jit-threshold=0 -Xcb:jit-only=LocalObjects.test -Xcb:dump-ir=escape-analysis -cp %t LocalObjects 2>&1 | FileCheck %s
public class LocalObjects {
  static final class Counter { int value; }
  static Counter shared;

  // CHECK-LABEL: before escape-analysis: LocalObjects.testLocal(
  // CHECK:       new LocalObjects$Counter
  // CHECK-LABEL: after escape-analysis: LocalObjects.testLocal(
  // CHECK-NOT:   {{new|load.field|store.field}}
  static int testLocal(int n) {
    Counter counter = new Counter();
    for (int i = 0; i < n; i++) counter.value += i;
    return counter.value;
  }

  // CHECK-LABEL: before escape-analysis: LocalObjects.testShared(
  // CHECK-LABEL: after escape-analysis: LocalObjects.testShared(
  // CHECK:       new LocalObjects$Counter
  // CHECK-NOT:   load.field
  // CHECK:       return p0
  static int testShared(int n) {
    Counter counter = shared = new Counter();
    counter.value = n;
    return counter.value;
  }

  public static void main(String[] args) {
    // Resolves the references that the others use.
    (shared = new Counter()).value++;
    testLocal(3);
    testShared(3);
  }
}
