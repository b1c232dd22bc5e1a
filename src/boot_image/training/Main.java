package training;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;

/** Uses the class library as everyday programs do. The profile of this run chooses what the boot image holds. */
public final class Main {
    /** Enough for what runs in loops to stand out from what runs once. */
    private static final int ROUNDS = 12;

    private static int sink;

    private Main() {}

    /** Keeps a result from being dead code. */
    static void use(Object result) {
        sink += String.valueOf(result).hashCode();
    }

    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory("coldbrew-training");
        for (int round = 0; round < ROUNDS; round++) {
            Text.run();
            Containers.run();
            Numbers.run();
            Dynamic.run(round);
            InputOutput.run(folder.resolve("round" + round));
            Concurrency.run();
        }
        try (var files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        }
        System.out.print("");
        System.out.printf("%s", "");
        System.err.flush();
        System.exit(0);
    }
}
