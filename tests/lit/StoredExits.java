// Stored code that exits at every call is replaced, even where it is called directly.
// RUN: %javac -d %t %s
// RUN: mv %t/StoredExits\$Late.class %t.class
// RUN: %coldbrew compile exe --quick -o %t.exe -cp %t StoredExits
// RUN: env COLDBREW_OPTIONS="-Xcb:jit-threshold=0 -Xcb:jit-only=StoredExits.step -Xcb:log-jit -Xcb:log-exits" %t.exe %t.class 2>&1 | uniq | FileCheck %s
// CHECK:     [exit] StoredExits.step
// CHECK:     [jit] {{[0-9]+}} StoredExits.step(I)I: version 1
// CHECK-NOT: [exit] StoredExits.step
// CHECK:     replaced
import java.lang.invoke.MethodHandles;
import java.nio.file.*;

public class StoredExits {
  static class Late { static int calls; }

  /** Too long to inline. */
  static int step(int n) {
    Late.calls++;
    for (int i = 0; i < n % 3; i++) n = n * 31 + (n >>> 7) * (i + 1) - (n << 3) + (n ^ i) * 17 + (n & 0xFF00) / 3;
    for (int i = 0; i < n % 2; i++) n = n * 37 + (n >>> 5) * (i + 2) - (n << 2) + (n ^ i) * 19 + (n & 0xFF0) / 5;
    return n;
  }

  public static void main(String[] args) throws Exception {
    MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of(args[0])));
    for (int i = 0; i < 20_000; i++) step(i);
    System.err.println("replaced");
  }
}
