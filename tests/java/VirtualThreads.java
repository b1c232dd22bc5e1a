// vm: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
// Virtual threads leave their carriers when they park, sleep, wait or block on a monitor.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class VirtualThreads {
    static final Object LOCK = new Object();
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static int turn;
    static long total;

    interface Body { void run(int index) throws Exception; }

    static List<Thread> start(int count, Body body) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    body.run(index);
                } catch (Exception e) {
                    System.out.println(e + " " + Thread.currentThread().isInterrupted());
                }
            }));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException { for (Thread t : threads) t.join(); }

    static void await(List<Thread> threads, Thread.State state) {
        for (Thread t : threads) while (t.getState() != state) Thread.yield();
    }

    static int recurse(int depth) { return recurse(depth + 1) + 1; }

    static class SleepsWhileInitialized {
        static final int VALUE;
        static { LockSupport.parkNanos(5_000_000); VALUE = 4; }
    }

    public static void main(String[] args) throws Exception {
        join(start(50, i -> {
            synchronized (LOCK) {
                while (turn != 49 - i) LOCK.wait();
                turn++;
                LOCK.notifyAll();
            }
        }));
        System.out.println("turns " + turn);

        List<Thread> blocked;
        synchronized (LOCK) {
            blocked = start(50, i -> {
                int[] local = {i};
                ScopedValue.where(NAME, "n" + i).run(() -> {
                    synchronized (LOCK) {
                        Thread.yield();
                        total += local[0] + NAME.get().length();
                    }
                });
            });
            await(blocked, Thread.State.BLOCKED);
            System.gc();
        }
        join(blocked);
        System.out.println("total " + total);

        join(start(1, i -> { synchronized (LOCK) { LOCK.wait(5); System.out.println("timed out " + Thread.holdsLock(LOCK)); } }));
        List<Thread> waiting = start(1, i -> { synchronized (LOCK) { LOCK.wait(); } });
        await(waiting, Thread.State.WAITING);
        for (StackTraceElement e : waiting.get(0).getStackTrace()) System.out.println("  " + e.getMethodName());
        waiting.get(0).interrupt();
        join(waiting);

        join(start(1, i -> {
            try {
                recurse(0);
            } catch (StackOverflowError e) {
                System.out.println("overflow " + SleepsWhileInitialized.VALUE);
            }
        }));

        byte[] bytes = java.lang.classfile.ClassFile.of().build(java.lang.constant.ClassDesc.of("Empty"), c -> {});
        join(start(8, i -> new ClassLoader() {
            { defineClass("Empty", bytes, 0, bytes.length); }

            @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
                LockSupport.parkNanos(1_000_000);
                return super.loadClass(name);
            }
        }));

        SynchronousQueue<int[]> queue = new SynchronousQueue<>();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 500; i++) {
                int value = i;
                pool.submit(() -> { queue.put(new int[] {value}); return null; });
            }
            System.out.println(pool.submit(() -> {
                long sum = 0;
                for (int i = 0; i < 500; i++) sum += queue.take()[0] + new byte[50_000].length;
                return sum;
            }).get());
        }
    }
}
