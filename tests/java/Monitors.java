// Locks, waiting, interrupts, parking and class initialisation between threads.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class Monitors {
    static int counter;
    static final CountDownLatch INITIALIZING = new CountDownLatch(1);

    static class Slow {
        static final int VALUE;

        static {
            INITIALIZING.countDown();
            LockSupport.parkNanos(30_000_000);
            VALUE = 42;
        }
    }

    interface Work {
        void run() throws Exception;
    }

    static Thread start(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception e) {
                System.out.println("ended by " + e);
            }
        });
        thread.start();
        return thread;
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void contend() throws Exception {
        Object lock = new Object();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(start(() -> {
                for (int n = 0; n < 20_000; n++) {
                    synchronized (lock) {
                        synchronized (lock) {
                            counter += new int[1 + n % 3].length;
                        }
                    }
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("counter " + counter);
    }

    static void handOver() throws Exception {
        Deque<Integer> box = new ArrayDeque<>();
        int[] sum = {0};
        Thread consumer = start(() -> {
            for (int i = 0; i < 500; i++) {
                synchronized (box) {
                    while (box.isEmpty()) box.wait();
                    sum[0] += box.pop();
                    box.notifyAll();
                }
            }
        });
        for (int i = 0; i < 500; i++) {
            synchronized (box) {
                while (!box.isEmpty()) box.wait();
                box.push(i);
                box.notify();
            }
        }
        consumer.join();
        System.out.println("sum " + sum[0]);
    }

    static void interrupt() throws Exception {
        Object lock = new Object();
        Thread waiter = start(() -> {
            synchronized (lock) {
                lock.wait();
            }
        });
        awaitState(waiter, Thread.State.WAITING);
        synchronized (lock) {
            waiter.interrupt();
            awaitState(waiter, Thread.State.BLOCKED);
        }
        waiter.join();
        Thread sleeper = start(() -> Thread.sleep(Long.MAX_VALUE));
        awaitState(sleeper, Thread.State.TIMED_WAITING);
        sleeper.interrupt();
        sleeper.join();
        Thread parker = start(LockSupport::park);
        LockSupport.unpark(parker);
        parker.join();
        System.out.println(parker.getState() + " " + parker.isAlive());
        start(lock::notify).join();
        synchronized (lock) {
            lock.wait(1);
        }
    }

    public static void main(String[] args) throws Exception {
        contend();
        handOver();
        interrupt();
        start(() -> counter = Slow.VALUE);
        INITIALIZING.await();
        System.out.println("initialised " + Slow.VALUE);
        Thread main = Thread.currentThread();
        start(() -> {
            main.join();
            System.out.println("outlived main");
        });
    }
}
