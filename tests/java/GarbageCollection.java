// References, finalisers, class unloading and running out of memory or stack.
// vm: -Xmx48m
// modes: exe
import java.io.InputStream;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class GarbageCollection {
    static Object revived;

    public static class Unloadable implements Runnable {
        @Override
        public void run() {}

        static final byte[] BALLAST = new byte[1000];

        static int sum() {
            int sum = 0;
            for (byte b : BALLAST) sum += b + 1;
            return sum;
        }

        // Compiled code must not keep its class loaded.
        static {
            for (int i = 0; i < 200; i++) BALLAST[i] = (byte) sum();
        }
    }

    static class Isolating extends ClassLoader {
        Class<?> define() throws Exception {
            try (InputStream in = GarbageCollection.class.getResourceAsStream("GarbageCollection$Unloadable.class")) {
                byte[] bytes = in.readAllBytes();
                return Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
            }
        }
    }

    // Stacks are scanned conservatively, so garbage is made on a thread that then ends.
    static <T> T elsewhere(java.util.concurrent.Callable<T> work) throws Exception {
        var task = new java.util.concurrent.FutureTask<>(work);
        Thread thread = new Thread(task);
        thread.start();
        thread.join();
        return task.get();
    }

    static boolean collects(java.util.function.BooleanSupplier gone) throws Exception {
        for (int i = 0; i < 100 && !gone.getAsBoolean(); i++) {
            System.gc();
            Thread.sleep(10);
        }
        return gone.getAsBoolean();
    }

    @SuppressWarnings("removal")
    static void references() throws Exception {
        var queue = new ReferenceQueue<Object>();
        Object kept = new Object();
        var toKept = new WeakReference<>(kept, queue);
        Reference<Object> weak = elsewhere(() -> new WeakReference<>(new Object(), queue));
        Reference<Object> soft = elsewhere(() -> new SoftReference<>(new Object()));
        System.out.println("weak " + collects(() -> weak.refersTo(null)) + " " + (queue.remove(10_000) == weak));
        System.out.println("kept " + (toKept.get() == kept) + ", soft " + (soft.get() != null));

        var finalized = new CountDownLatch(1);
        Reference<Object> phantom = elsewhere(() -> new PhantomReference<>(new Object() {
            @Override
            protected void finalize() {
                revived = this;
                finalized.countDown();
            }
        }, queue));
        System.out.println("finalized " + collects(() -> finalized.getCount() == 0) + ", phantom waits " + !phantom.refersTo(null));
        revived = null;
        // Another object takes its place in whatever the finaliser thread's stack has left over.
        var displaced = new CountDownLatch(1);
        elsewhere(() -> new Object() {
            @Override
            protected void finalize() {
                displaced.countDown();
            }
        }.hashCode());
        collects(() -> displaced.getCount() == 0);
        System.out.println("phantom " + collects(() -> phantom.refersTo(null)) + " " + (queue.remove(10_000) == phantom));

        var cleaned = new CountDownLatch(1);
        Cleaner cleaner = Cleaner.create();
        elsewhere(() -> cleaner.register(new Object(), cleaned::countDown));
        System.out.println("cleaned " + collects(() -> cleaned.getCount() == 0));

        Reference<Class<?>> type = elsewhere(() -> {
            Class<?> loaded = new Isolating().define();
            // Nor must the profile of this call.
            ((Runnable) loaded.getConstructor().newInstance()).run();
            return new WeakReference<>(loaded);
        });
        System.out.println("unloaded " + collects(() -> type.refersTo(null)));
        Reference<String> interned = elsewhere(() -> new WeakReference<>(new String(new char[] {'o', 'n', 'c', 'e', '!'}).intern()));
        System.out.println("interned " + collects(() -> interned.refersTo(null)));
    }

    static void identityAndLocksSurviveMoving() {
        List<Object> objects = new ArrayList<>();
        List<Integer> hashes = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            objects.add(i % 2 == 0 ? new Object() : new int[i]);
            hashes.add(System.identityHashCode(objects.getLast()));
        }
        synchronized (objects.get(10)) {
            System.gc();
            System.out.println("locked " + Thread.holdsLock(objects.get(10)));
        }
        System.out.println("hashes " + hashes.equals(objects.stream().map(System::identityHashCode).toList()));
    }

    static void exhaustMemory() throws Exception {
        Reference<Object> soft = elsewhere(() -> new SoftReference<>(new byte[100_000]));
        List<long[]> hoard = new ArrayList<>();
        try {
            while (true) hoard.add(new long[100_000]);
        } catch (OutOfMemoryError e) {
            hoard.clear();
            System.out.println(e + ", soft cleared " + soft.refersTo(null));
        }
        System.out.println("recovered " + new byte[20 << 20].length);
    }

    static int recurse(int depth) {
        synchronized (GarbageCollection.class) {
            return recurse(depth + 1) + 1;
        }
    }

    static final ReentrantLock[] LOCKS = new ReentrantLock[101];

    // Takes the lock at each depth on the way back from an overflow, so that some attempt runs out of stack part way.
    static int lockNearOverflow() {
        int attempts = 0;
        try {
            attempts = lockNearOverflow();
        } catch (StackOverflowError e) {
            // The attempts begin here.
        }
        if (attempts > 100) return attempts;
        var lock = LOCKS[attempts];
        try {
            lock.lock();
        } catch (StackOverflowError e) {
            // Not having taken it at all is fine.
        }
        return attempts + 1;
    }

    public static void main(String[] args) throws Exception {
        references();
        identityAndLocksSurviveMoving();
        exhaustMemory();
        Arrays.setAll(LOCKS, i -> new ReentrantLock());
        lockNearOverflow();
        System.out.println("half-taken locks " + Arrays.stream(LOCKS).filter(lock -> lock.isLocked() != lock.isHeldByCurrentThread()).count());
        for (int i = 0; i < 2; i++) {
            try {
                recurse(0);
            } catch (StackOverflowError e) {
                System.out.println("overflow, lock held " + Thread.holdsLock(GarbageCollection.class));
            }
        }
    }
}
