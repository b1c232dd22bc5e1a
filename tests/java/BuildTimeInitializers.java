// A run cannot tell which initialisers a build ran ahead, whatever it changes before their first use.
// modes: exe trained-exe
// env: ROAST=dark
// vm: -Dbeans=arabica -ea:BuildTimeInitializers$Asserting
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;

public class BuildTimeInitializers {
    // The training run has no arguments either, so it is the environment that makes the two runs differ.
    static final boolean IS_REAL_RUN = System.getenv("ROAST") != null;

    static class Shared {
        static int number = 1;
        static final int[] TABLE = {1, 2, 3};
        static final List<String> NAMES = new ArrayList<>(List.of("a"));
        static final AtomicInteger TICKETS = new AtomicInteger();
        static final StringBuilder TEXT = new StringBuilder("abc");
        static final List<int[]> WRAPPED = List.of(new int[] {5});
    }

    static class Pure {
        static final Pattern WORD = Pattern.compile("[a-z]+");
        static final Map<String, Supplier<String>> TABLE = new TreeMap<>(Map.of("k", () -> "v" + WORD));
        static final Object TOKEN = new Object();
        static final Set<Object> BY_IDENTITY = new HashSet<>(List.of(TOKEN));
    }

    static class ReadsStatic { static final int SEEN = Shared.number; }
    static class ReadsElement { static final int SEEN = Shared.TABLE[1]; }
    static class CopiesArray { static final int[] SEEN = Shared.TABLE.clone(); }
    static class ReadsList { static final String SEEN = Shared.NAMES.toString(); }
    static class ReadsAtomic { static final int SEEN = Shared.TICKETS.get(); }
    static class ReadsBuilder { static final String SEEN = Shared.TEXT.toString(); }
    static class ReadsWrapped { static final int SEEN = Shared.WRAPPED.getFirst()[0]; }
    static class Derived { static final int SEEN = ReadsStatic.SEEN * 10; }
    static class TakesTicket { static final int SEEN = Shared.TICKETS.incrementAndGet(); }
    static class ReadsProperty { static final String SEEN = System.getProperty("beans") + "/" + Boolean.getBoolean("late"); }
    static class ReadsThread { static final boolean SEEN = Thread.currentThread().threadId() == 3; }
    static class ReadsLocale { static final String SEEN = "i".toUpperCase(); }
    static class ReadsStream { static final Object SEEN = System.out; }
    static class ReadsCaller { static final int SEEN = new Throwable().getStackTrace().length; }
    static class Throws { static final int SEEN = 1 / Shared.TABLE.length / (Shared.number - 1); }
    static class First { static int value = Second.value + 1; }
    static class Second { static int value = First.value + 10; }

    static class ThroughHandles {
        static {
            try {
                MethodHandles.Lookup lookup = MethodHandles.lookup();
                lookup.findVirtual(List.class, "add", MethodType.methodType(boolean.class, Object.class))
                        .invokeWithArguments(Shared.NAMES, "by handle");
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    static class ThroughVarHandle {
        static {
            MethodHandles.arrayElementVarHandle(int[].class).set(Shared.TABLE, 0, 100);
        }
    }

    static class ThroughReflection {
        static {
            try {
                Shared.class.getDeclaredField("number").setInt(null, 77);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    enum Level {
        LOW, HIGH;

        final int base = Shared.number;
    }

    static class UsesEnum { static final Set<Level> SEEN = EnumSet.allOf(Level.class); }

    static class Asserting {
        static boolean enabled() {
            boolean enabled = false;
            assert enabled = true;
            return enabled;
        }
    }

    static void show(String what, Supplier<Object> value) {
        try {
            System.out.println(what + " " + value.get());
        } catch (ExceptionInInitializerError e) {
            System.out.println(what + " " + e.getCause());
        }
    }

    public static void main(String[] args) throws Exception {
        show("untouched", () -> Shared.NAMES + " " + Arrays.toString(Shared.TABLE) + " " + Shared.number + " " + Shared.TICKETS);
        java.io.PrintStream original = System.out;
        if (IS_REAL_RUN) {
            Shared.number = 2;
            Shared.TABLE[1] = 20;
            Shared.NAMES.set(0, "changed");
            Shared.TICKETS.set(30);
            Shared.TEXT.setCharAt(1, 'X');
            Shared.WRAPPED.getFirst()[0] = 50;
            System.setProperty("late", "true");
            Locale.setDefault(Locale.of("tr"));
            System.setOut(new java.io.PrintStream(original, true));
            show("cycle", () -> Second.value);
            Thread other = new Thread(() -> show("thread", () -> ReadsThread.SEEN));
            other.start();
            other.join();
        }
        show("cycle", () -> First.value + " " + Second.value + " " + ReadsThread.SEEN);
        show("pure", () -> Pure.TABLE.get("k").get() + Pure.BY_IDENTITY.contains(Pure.TOKEN));
        show("derived", () -> Derived.SEEN + " " + ReadsStatic.SEEN);
        show("arrays", () -> ReadsElement.SEEN + " " + Arrays.toString(CopiesArray.SEEN) + " " + ReadsWrapped.SEEN);
        show("objects", () -> ReadsList.SEEN + " " + ReadsAtomic.SEEN + " " + ReadsBuilder.SEEN + " " + TakesTicket.SEEN);
        show("outside", () -> ReadsProperty.SEEN + " " + (int) ReadsLocale.SEEN.charAt(0) + " " + (ReadsStream.SEEN == original));
        show("stack", () -> ReadsCaller.SEEN);
        show("throws", () -> Throws.SEEN);
        show("enum", () -> UsesEnum.SEEN.iterator().next().base + " " + Level.valueOf("HIGH").base);
        show("assertions", Asserting::enabled);
        new ThroughHandles();
        new ThroughVarHandle();
        new ThroughReflection();
        show("written", () -> Shared.NAMES + " " + Shared.TABLE[0] + " " + Shared.number);
    }
}
