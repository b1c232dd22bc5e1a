// Looking at other threads, the management beans, signals and shutdown hooks.
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Signal;

public class ThreadsAndSignals {
    static Thread start(String name, Runnable body) { return Thread.ofPlatform().daemon().name(name).start(body); }

    static void deadlock() {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        Phaser bothHold = new Phaser(2);
        Thread left = start("left", () -> { synchronized (monitor) { bothHold.arriveAndAwaitAdvance(); lock.lock(); } });
        Thread right = start("right", () -> { lock.lock(); bothHold.arriveAndAwaitAdvance(); synchronized (monitor) {} });
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        while (threads.findDeadlockedThreads() == null) Thread.yield();
        System.out.println(threads.findDeadlockedThreads().length + " " + threads.findMonitorDeadlockedThreads());
        for (ThreadInfo info : threads.getThreadInfo(new long[] {left.threadId(), right.threadId()}, true, true)) {
            System.out.println(List.of(info.getThreadName(), info.getThreadState(), info.getLockOwnerName(),
                info.getLockInfo().getClassName(), info.getLockedMonitors().length, info.getLockedSynchronizers().length));
        }
        System.out.println(Arrays.toString(right.getStackTrace()));
        System.out.println(Thread.getAllStackTraces().get(left)[0].getMethodName());
        System.out.println(threads.getThreadInfo(1_000_000) + " " + (threads.getCurrentThreadCpuTime() > 0) + " "
            + (threads.getThreadUserTime(left.threadId()) >= 0) + " " + (threads.getPeakThreadCount() >= threads.getThreadCount()));
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(b -> b.getCollectionCount()).sum();
    }

    static void beans() throws Exception {
        long before = collections();
        System.gc();
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(List.of(collections() > before, heap.getUsed() > 0, heap.getUsed() <= heap.getMax(),
            runtime.getPid() == ProcessHandle.current().pid(), runtime.getUptime() >= 0,
            runtime.getStartTime() <= System.currentTimeMillis(), ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400,
            ManagementFactory.getMemoryPoolMXBeans().stream().allMatch(p -> p.getPeakUsage().getUsed() >= 0),
            ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() == Runtime.getRuntime().availableProcessors()));
        System.out.println(ManagementFactory.getPlatformMBeanServer()
            .getAttribute(new javax.management.ObjectName("java.lang:type=Runtime"), "SpecVersion"));
        try {
            ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).getVMOption("NoSuchFlag");
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
        var server = ManagementFactory.getPlatformMBeanServer();
        System.out.println(server.queryNames(null, null).stream().filter(n -> n.getDomain().equals("java.lang")).allMatch(n -> {
            try {
                return server.getMBeanInfo(n).getAttributes().length > 0;
            } catch (Exception e) {
                return false;
            }
        }));
    }

    static void kill(String signal) throws Exception {
        new ProcessBuilder("/bin/sh", "-c", "kill -" + signal + " " + ProcessHandle.current().pid()).start().waitFor();
    }

    public static void main(String[] args) throws Exception {
        deadlock();
        beans();
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        Signal.handle(new Signal("WINCH"), s -> received.add(s + " " + s.getNumber()));
        kill("WINCH");
        System.out.println(received.take());
        Signal.raise(new Signal("WINCH"));
        System.out.println(received.take());
        try {
            Signal.handle(new Signal("KILL"), s -> {});
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        kill("TERM");
        Thread.sleep(Long.MAX_VALUE);
    }
}
