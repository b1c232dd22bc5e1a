// RUN: %javac -d %t %s
// RUN: %coldbrew run -Xcb:jit-threshold=0 -Xcb:jit-only=BoundsChecks. -Xcb:dump-ir=bounds-check-elim -cp %t BoundsChecks 2>&1 | FileCheck %s
public class BoundsChecks {
  // CHECK-LABEL: before bounds-check-elim: BoundsChecks.clear(
  // CHECK:       check.bounds
  // CHECK-LABEL: after bounds-check-elim: BoundsChecks.clear(
  // CHECK-NOT:   check.bounds
  static void clear(int[] a) { for (int i = 0; i < a.length; i++) a[i] = 0; }

  // CHECK-LABEL: before bounds-check-elim: BoundsChecks.backwards(
  // CHECK:       check.bounds
  // CHECK-LABEL: after bounds-check-elim: BoundsChecks.backwards(
  // CHECK-NOT:   check.bounds
  static void backwards(int[] a) { for (int i = a.length - 1; i >= 0; i--) a[i] = 0; }

  // CHECK-LABEL: before bounds-check-elim: BoundsChecks.overrun(
  // CHECK-LABEL: after bounds-check-elim: BoundsChecks.overrun(
  // CHECK:       check.bounds
  static void overrun(int[] a) { for (int i = 0; i <= a.length && a[i] == 0; i++) a[i] = 0; }

  public static void main(String[] args) {
    clear(new int[1]);
    backwards(new int[1]);
    overrun(new int[] {1});
  }
}
