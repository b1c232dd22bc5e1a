// RUN: %javac -d %t.classes %s
// RUN: clang-22 -I$JAVA_HOME/include -I$JAVA_HOME/include/linux %S/inputs/host.c -o %t.host \
// RUN:   -L%build/lib/server -ljvm -Wl,-rpath,%build/lib/server
// RUN: %t.host -Djava.class.path=%t.classes -Dwho=C | FileCheck %s
// RUN: not %t.host -Xnonsense 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK:      Coldbrew greets C on main
// CHECK-NEXT: outlived main
// CHECK-NEXT: hook
// CHECK-NEXT: answer 42, same 1, again -5, destroyed 0
// BAD: coldbrew: {{.*}}-Xnonsense
public class Embedded {
    static int greet(int half) {
        Thread main = Thread.currentThread();
        String vm = System.getProperty("java.vm.name").split(" ")[0];
        System.out.println(vm + " greets " + System.getProperty("who") + " on " + main.getName());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> {
            while (main.isAlive()) Thread.yield();
            System.out.println("outlived main");
        }).start();
        return 2 * half + 2;
    }
}
