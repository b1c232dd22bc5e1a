// RUN: %javac -d %t %s
// RUN: %coldbrew run -cp %t Dumps quit 2>%t/dump >%t/out
// RUN: FileCheck %s --check-prefix=QUIT <%t/dump
// RUN: not --crash %coldbrew run -cp %t Dumps crash 2>&1 | FileCheck %s --check-prefix=CRASH

// QUIT:      "main" #3 prio=5
// QUIT:      at Dumps.main(Dumps.java:{{[0-9]+}})
// QUIT-NEXT: - locked <{{.*}}> (a java.lang.Class)

// CRASH: coldbrew: crashed with SIGSEGV at address 0x8 (build {{[0-9a-f]+}})
// CRASH: Java frames:
// CRASH: at Dumps.main(Dumps.java:{{[0-9]+}})
// CRASH: Native frames:
// CRASH-NEXT: +0x
import java.io.File;

public class Dumps {
    public static synchronized void main(String[] args) throws Exception {
        if (args[0].equals("crash")) {
            var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            ((sun.misc.Unsafe) field.get(null)).getInt(8);
        }
        new ProcessBuilder("/bin/sh", "-c", "kill -QUIT " + ProcessHandle.current().pid()).start().waitFor();
        while (new File("/proc/self/fd/2").length() == 0) Thread.sleep(1);
    }
}
