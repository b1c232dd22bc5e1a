// vm: --enable-native-access=ALL-UNNAMED
// Binding, the calling convention and the functions of jni.h.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

public class Jni {
    static String label;
    long wide = 3;

    native double spill(byte a, float b, char c, double d, short e, long f, boolean g, int[] h, float i, float j,
        float k, float l, float m, float n, float o, int p);
    static native byte over_loaded(int value);
    static native float over_loaded(String[] values);
    static native int registered(int value);
    static native void unbound(String text);
    synchronized native void members();
    static native void errors() throws IOException;
    static native ByteBuffer data(String text, double[] numbers, ByteBuffer buffer);
    static native Object references(Object watched);
    static native boolean isCleared();
    static native void attach();

    static void say(Object what) { System.out.println(Thread.currentThread().getName() + ": " + what); }
    static void collect() { System.gc(); }

    String describe(boolean a, byte b, char c, short d, float e, long f, double g) { return "" + a + b + c + d + e + f + g; }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("Jni");
        Jni jni = new Jni() {
            @Override String describe(boolean a, byte b, char c, short d, float e, long f, double g) {
                return "override " + super.describe(a, b, c, d, e, f, g);
            }
        };
        say(jni.spill((byte) -1, 2, '\uffff', 4, (short) -5, 6, true, new int[8], 9, 10, 11, 12, 13, 14, 15, -16));
        say(over_loaded(0x1FE) + " " + over_loaded(args) + " " + registered(5));
        try {
            unbound("");
        } catch (UnsatisfiedLinkError e) {
            say(e.getMessage());
        }
        jni.members();
        say(jni.wide + " " + label.equals("caf\u00e9"));
        try {
            errors();
        } catch (IOException e) {
            say(e + " " + e.getStackTrace()[0]);
        }
        double[] numbers = {1, 2, 3};
        ByteBuffer whole = ByteBuffer.allocateDirect(9);
        ByteBuffer part = data("a\0\u20ac\ud83d\ude00", numbers, whole);
        say(Arrays.toString(numbers) + part + part.get(0) + whole.get(1));
        Thread holder = new Thread(() -> say(references(new Object())), "holder");
        holder.start();
        holder.join();
        System.gc();
        say(isCleared());
        attach();
    }
}
