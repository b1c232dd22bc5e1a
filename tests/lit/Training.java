// RUN: %javac -d %t %s
// RUN: not %coldbrew run --save-profile=%t.profile -cp %t Training
// RUN: FileCheck %s < %t.profile
// CHECK:      coldbrew-profile 1
// CHECK:      class Training {{[0-9a-f]+}} application named initialized
// CHECK:      method {{[0-9]+}} isSmall (I)Z {{[0-9a-f]+}} 10
// CHECK-NEXT:   counts 2 7 3 3
// CHECK-NOT:  neverCalled
// CHECK:      {{^end$}}
public class Training {
  static boolean isSmall(int n) { return n < 3; }
  static void neverCalled() {}

  public static void main(String[] args) {
    for (int i = 0; i < 10; i++) isSmall(i);
    System.exit(3);
  }
}
