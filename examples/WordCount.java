import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Prints the commonest long words of a file. Its streams, records and formatting all make a JVM start slowly. */
public class WordCount {
  private static final Pattern LONG_WORD = Pattern.compile("\\p{L}{6,}");
  private static final int SHOWN = 5;

  record Tally(String word, long count) {}

  public static void main(String[] args) throws IOException {
    if (args.length != 1) {
      System.err.println("usage: word-count FILE");
      System.exit(2);
    }
    String text = Files.readString(Path.of(args[0])).toLowerCase(Locale.ROOT);
    LONG_WORD.matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
        .entrySet()
        .stream()
        .map(entry -> new Tally(entry.getKey(), entry.getValue()))
        .sorted(Comparator.comparingLong(Tally::count).reversed().thenComparing(Tally::word))
        .limit(SHOWN)
        .forEach(tally -> System.out.printf("%5d  %s%n", tally.count(), tally.word()));
  }
}
