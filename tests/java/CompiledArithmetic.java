// vm: -XX:-OmitStackTraceInFastThrow
// modes: trained-exe
/** Arithmetic on edge values, repeated until it is compiled. Every round must print what the first does. */
public class CompiledArithmetic {
  static final int[] INTS = {0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 63, 64, 127, 128, 255, 256, 65535, 65536,
                             Integer.MIN_VALUE, Integer.MIN_VALUE + 1, Integer.MAX_VALUE, 0x12345678};
  static final long[] LONGS = {0, 1, -1, 3, -3, 63, 64, 1L << 31, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE,
                               0x123456789abcdefL, -0x123456789abcdefL};
  static final double[] DOUBLES = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3e9, -3e9, 1e19, -1e19, Double.MIN_VALUE,
                                   Double.MAX_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

  static long hash;

  static void mix(long value) { hash = hash * 1_000_003 + value; }
  static void mix(double value) { mix(Double.doubleToLongBits(value)); }
  static void mix(boolean value) { mix(value ? 1L : 2L); }

  static void ints(int a, int b) {
    mix(a + b); mix(a - b); mix(a * b); mix(-a); mix(a << b); mix(a >> b); mix(a >>> b); mix(a & b); mix(a | b ^ 5);
    mix((byte) a); mix((char) a); mix((short) a); mix((float) a); mix(a / 7); mix(a % -7); mix(a / 8); mix(a % 8);
    mix(a - Integer.MIN_VALUE); mix(a < b); mix(a >= b); mix(Integer.compareUnsigned(a, b));
    mix(Math.min(a, b)); mix(Math.max(a, b)); mix(Math.abs(a)); mix(Integer.bitCount(a)); mix(Integer.reverseBytes(a));
    mix(Integer.numberOfLeadingZeros(a)); mix(Integer.numberOfTrailingZeros(a)); mix(Integer.rotateLeft(a, b));
    try { mix(a / b); mix(a % b); } catch (ArithmeticException e) { mix(e.getMessage().hashCode()); }
    try { mix(Math.addExact(a, b)); mix(Math.subtractExact(a, b)); mix(Math.multiplyExact(a, b)); }
    catch (ArithmeticException e) { mix(e.getMessage().hashCode()); }
  }

  /** The compiler tracks the range of each int, and must not lose a wrap-around. */
  static void ranges(int a, int b) {
    if (a > 0) { mix(a + 1 > 0); mix(a << 1 >= 0); mix(a + a > a); mix(-a < 0); mix((a >>> 31) == 0); }
    if (a < 0) { mix(a - 1 < 0); mix((a >>> 1) > 0); mix((a >>> 0) < 0); mix(-a > 0); mix(a % 3 <= 0); }
    if (a >= 0 && b >= 0) { mix(a + b >= 0); mix(a - b >= 0); mix((a | b) >= a); mix((a ^ b) < 256); }
    if (a < b) { mix(a + 1 <= b); mix(b - 1 >= a); mix(b - a > 0); }
    mix((a & 0xFF) < 128); mix((a & b & 0xFF) == 255); mix((a >> 24) < 0); mix((a >> b) >= 0); mix((char) a > 0x7FFF);
    switch (a & 3) { case 0 -> mix(10); case 3 -> mix(13); case 9 -> mix(19); default -> mix(11); }
    switch (a) { case Integer.MIN_VALUE -> mix(1); case -1, 65536 -> mix(2); case Integer.MAX_VALUE -> mix(3); default -> {} }
  }

  static void longs(long a, long b) {
    mix(a + b); mix(a - b); mix(a * b); mix(-a); mix(a << b); mix(a >> b); mix(a >>> b); mix(a & b | 9); mix((int) a);
    mix((double) a); mix((float) a); mix(a / 10); mix(a % 10); mix(a < b); mix(a == b); mix(Long.compare(a, b));
    mix(Math.multiplyHigh(a, b)); mix(Math.unsignedMultiplyHigh(a, b)); mix(Math.min(a, b)); mix(Math.abs(a));
    mix(Long.bitCount(a)); mix(Long.numberOfLeadingZeros(a)); mix(Long.numberOfTrailingZeros(a));
    mix(Long.reverseBytes(a)); mix(Long.rotateRight(a, (int) b));
    try { mix(a / b); mix(a % b); mix(Math.multiplyExact(a, b)); } catch (ArithmeticException e) { mix(e.getMessage().hashCode()); }
  }

  static void doubles(double a, double b) {
    float x = (float) a, y = (float) b;
    mix(a + b); mix(a * b); mix(a / b); mix(a % b); mix(-a); mix(x - y); mix(x / y); mix(x % y);
    mix((int) a); mix((long) a); mix((int) x); mix((long) x); mix((byte) a);
    mix(a < b); mix(a <= b); mix(a > b); mix(a >= b); mix(a == b); mix(a != b); mix(!(x < y)); mix(!(x >= y));
    mix(Math.min(a, b)); mix(Math.max(x, y)); mix(Math.abs(a)); mix(Math.sqrt(a)); mix(Math.floor(a)); mix(Math.ceil(a));
    mix(Math.rint(a)); mix(Math.round(a)); mix(Math.fma(a, b, 1.0)); mix(Double.compare(a, b)); mix(Float.floatToIntBits(x));
  }

  static double manyArguments(int a, long b, float c, double d, byte e, char f, short g, boolean h, Object i, long j,
                              double k, double l, double m, double n, double o, double p, float q, int r) {
    return a + b + c + d + e + f + g + (h ? 1 : 0) + (i == null ? 0 : 2) + j + k * l - m * n + o / p + q + r;
  }

  static void report(String name, Runnable round) {
    long first = 0;
    for (int i = 0; i < 30; i++) {
      hash = 0;
      round.run();
      if (i == 0) first = hash;
      if (hash != first) System.out.println(name + " differs in round " + i);
    }
    System.out.println(name + " " + Long.toHexString(first));
  }

  public static void main(String[] args) {
    report("ints", () -> { for (int a : INTS) for (int b : INTS) ints(a, b); });
    report("ranges", () -> { for (int a : INTS) for (int b : INTS) ranges(a, b); });
    report("longs", () -> { for (long a : LONGS) for (long b : LONGS) longs(a, b); });
    report("doubles", () -> { for (double a : DOUBLES) for (double b : DOUBLES) doubles(a, b); });
    report("arguments", () -> {
      for (int a : INTS) for (long b : LONGS) {
        mix(manyArguments(a, b, a, b, (byte) a, (char) a, (short) b, a > b, a > 0 ? "" : null, b, 1, 2, 3, 4, 5, 6, 7, a));
      }
    });
  }
}
