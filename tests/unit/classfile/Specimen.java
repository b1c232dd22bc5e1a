import java.io.*;
import java.util.*;
import java.util.function.Supplier;

/** A small class with every kind of instruction, for the verifier's test to mutate. */
class Specimen extends ByteArrayOutputStream {
  static final long LIMIT = 7;
  double total;

  Specimen(int size, Object seed) {
    for (int i = 0; i < size; i++) size--;
    total = 1;
    super(seed == null ? size : new StringBuilder(size > 0 ? "a" : "b").length());
  }

  long numbers(long a, double b, float c, byte[] bytes, boolean[] flags, long[][] grid) {
    long sum = grid[0][1] += a << 3;
    total += b * c;
    for (int i = bytes.length; i > 0; i--) sum ^= flags[i] ? bytes[i]++ : (short) -sum;
    switch ((int) sum) {
      case 1, 2, 3 -> sum++;
      default -> sum = count++;
    }
    switch ((char) b) {
      case 1, 1000 -> grid = new long[2][3];
      default -> buf = new byte[4];
    }
    return sum > a || c < 1 ? sum : LIMIT;
  }

  Object objects(List<String> list, Specimen other, ByteArrayOutputStream plain, Number[] numbers) throws IOException {
    Number number = other.count > plain.size() ? numbers[0] : Integer.valueOf(list.size());
    Supplier<Object> supplier = () -> numbers.clone();
    try (OutputStream stream = number instanceof Long ? other : plain) {
      synchronized (list) {
        super.write(((Integer) supplier.get()).intValue());
        numbers[1] = number;
      }
    } catch (IllegalStateException | ArithmeticException failure) {
      throw new IOException(String.class + "!", failure);
    }
    return new Serializable[] {numbers, new int[0]};
  }
}
