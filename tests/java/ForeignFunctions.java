// vm: --enable-native-access=ALL-UNNAMED
// Downcalls, upcalls, and closing a shared arena that another thread is reading.
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.concurrent.CountDownLatch;

public class ForeignFunctions {
    static final Linker LINKER = Linker.nativeLinker();
    static final MemoryLayout POINT = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final MemoryLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
    static final MemoryLayout BIG = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_LONG));
    static final Arena ARENA = Arena.ofAuto();

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).findOrThrow(name), type, options);
    }

    static MemorySegment callback(String name, FunctionDescriptor type) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignFunctions.class, name, type.toMethodType()), type, ARENA);
    }

    static MemorySegment swap(MemorySegment p, MemorySegment m, int a, int b, int c, int d, int e, short f, float g) {
        System.gc();
        return ARENA.allocateFrom(JAVA_DOUBLE, p.get(JAVA_DOUBLE, 8) + m.get(JAVA_LONG, 8), a + b + c + d + e + f + g);
    }

    static long twice(long value) { return Thread.currentThread().isDaemon() ? 2 * value : -1; }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("ForeignFunctions");
        System.out.println(function("spill", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_FLOAT, JAVA_SHORT, JAVA_DOUBLE,
            JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_BYTE))
            .invoke((byte) -1, 0.5f, (short) -3, 0.25, 5, 6L, 7L, 1L << 40, -9, (byte) -10));
        System.out.println(function("narrow", FunctionDescriptor.of(JAVA_BYTE, JAVA_INT)).invoke(0x1F0));
        MemorySegment mixed = (MemorySegment) function("mix", FunctionDescriptor.of(MIXED, POINT, BIG))
            .invoke(ARENA, ARENA.allocateFrom(JAVA_DOUBLE, 1.5, 3), ARENA.allocateFrom(JAVA_LONG, 1, 2, 3, 4));
        System.out.println(mixed.get(JAVA_DOUBLE, 0) + " " + mixed.get(JAVA_LONG, 8));
        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        function("fail", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, 33);
        System.out.println("errno " + state.get(JAVA_INT, 0));
        MemorySegment text = ARENA.allocate(32);
        function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE, JAVA_INT), Linker.Option.firstVariadicArg(2))
            .invoke(text, ARENA.allocateFrom("%.2f %d"), 2.5, 7);
        System.out.println(text.getString(0));
        System.out.println(function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true))
            .invoke(MemorySegment.ofArray("on the heap\0".getBytes()).asSlice(3)));

        System.out.println(function("through", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invoke(callback("swap",
            FunctionDescriptor.of(POINT, POINT, MIXED, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_SHORT, JAVA_FLOAT))));
        System.out.println(function("on_new_thread", FunctionDescriptor.of(JAVA_LONG, ADDRESS))
            .invoke(callback("twice", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG))));

        Arena shared = Arena.ofShared();
        MemorySegment memory = shared.allocate(1 << 22);
        CountDownLatch reading = new CountDownLatch(1);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                for (int i = 0; ; i++, reading.countDown()) memory.get(JAVA_INT, 4L * (i & 0xFFFFF));
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        });
        reading.await();
        shared.close();
        reader.join();
    }
}
