package training;

import static training.Main.use;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Parsing, printing and large numbers. */
final class Numbers {
    private Numbers() {}

    static void run() throws Exception {
        var random = new Random(1);
        for (int i = 0; i < 40; i++) {
            long value = random.nextLong() >> i;
            use(Long.parseLong(Long.toString(value)) + Integer.parseInt(Integer.toString((int) value)));
            use(Double.parseDouble(Double.toString(value / 1000.0)) + Float.parseFloat(Float.toString(i / 8f)));
            use(Long.toHexString(value) + Integer.toHexString(i) + Boolean.parseBoolean("true") + random.nextInt(10));
            use(Math.floorMod(value, 7) + Math.round(Math.pow(i, 1.5) + Math.log(i + 1) + Math.sqrt(random.nextDouble())));
            BigInteger big = BigInteger.valueOf(value).pow(3).add(BigInteger.TEN).shiftLeft(i).gcd(new BigInteger("9876543210987"));
            use(new BigDecimal(big).add(new BigDecimal("12.50")).multiply(BigDecimal.valueOf(i))
                    .divide(BigDecimal.valueOf(7), 2, RoundingMode.HALF_UP));
        }
        use(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(new byte[2000])));
        use(UUID.randomUUID() + " " + ThreadLocalRandom.current().nextInt(9) + Math.random());
    }
}
