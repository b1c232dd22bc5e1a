package training;

import static training.Main.use;

import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Threads, pools, locks and references. */
final class Concurrency {
    private static final ThreadLocal<StringBuilder> SCRATCH = ThreadLocal.withInitial(StringBuilder::new);

    private Concurrency() {}

    static void run() throws Exception {
        var lock = new ReentrantReadWriteLock();
        var total = new AtomicLong();
        var last = new AtomicReference<Object>();
        var done = new CountDownLatch(20);
        try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
            for (int i = 0; i < 20; i++) {
                pool.execute(() -> {
                    lock.readLock().lock();
                    last.compareAndSet(null, SCRATCH.get().append(total.incrementAndGet()));
                    lock.readLock().unlock();
                    done.countDown();
                });
            }
            use(done.await(1, TimeUnit.MINUTES) + pool.submit(() -> "result").get());
            use(CompletableFuture.supplyAsync(total::get, pool).thenApply(value -> value + 1).join());
        }
        var ran = new AtomicBoolean();
        Thread thread = new Thread(() -> ran.compareAndSet(false, true), "worker");
        Runtime.getRuntime().addShutdownHook(new Thread(SCRATCH::remove));
        thread.start();
        thread.join();
        use(ran.get() + " " + new WeakReference<>(last).get() + new SoftReference<>(total).get());
    }
}
