package training;

import static training.Main.use;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.StringTokenizer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Strings, patterns, formatting and dates. */
final class Text {
    static final List<String> LINES = List.of(
            "The quick brown fox jumps over 13 lazy dogs; it took 2.5 seconds.",
            "  name = value, path=/usr/local/lib/thing-1.2.jar\t# a comment ",
            "Grüße aus Köln, 42 € für ein Café",
            "東京 and Αθήνα are far apart: 9,500 km",
            "org.example.SomeClass$Inner.method(SomeClass.java:120)",
            "");

    private Text() {}

    static void run() throws Exception {
        for (int i = 0; i < 8; i++) {
            for (String line : LINES) {
                inspect(line);
                build(line, i);
                encode(line);
            }
        }
        LINES.forEach(Text::match);
        format();
    }

    private static void inspect(String line) {
        use(line.indexOf('e') + line.lastIndexOf('.') + line.indexOf("the") + line.lastIndexOf("a") + line.indexOf(' ', 5));
        use(line.startsWith("org.") || line.endsWith("km") || line.contains("value") || line.isBlank());
        use(line.trim().toLowerCase(Locale.ROOT).concat(line.strip().toUpperCase()).replace('.', '/').replace("a", "bb"));
        use(line.substring(line.length() / 3, line.length() / 2).intern().repeat(2));
        use(line.compareTo(LINES.getFirst()) + line.compareToIgnoreCase(LINES.get(2)));
        use(line.equalsIgnoreCase(LINES.get(1)) || line.regionMatches(2, "quick", 0, 3) || line.contentEquals("x"));
        use(String.join("|", line.split(" ")) + new String(line.toCharArray()) + line.lines().count());
        int kinds = 0;
        for (char c : line.toCharArray()) {
            if (Character.isLetterOrDigit(c) || Character.isWhitespace(c) || Character.isJavaIdentifierPart(c)) kinds++;
            if (Character.isUpperCase(c) || Character.isJavaIdentifierStart(c)) kinds += Character.toLowerCase(c);
            kinds += Character.digit(c, 16) + Character.getType(c) + Character.toUpperCase(c);
        }
        use(kinds + line.codePoints().filter(Character::isLetter).sum() + line.chars().count());
        for (var words = new StringTokenizer(line, " ,"); words.hasMoreTokens(); ) use(words.nextToken());
    }

    private static void build(String line, int number) {
        var builder = new StringBuilder(line).append(number).append('-').append(number * 1_000_000_007L).append(true);
        builder.append(line, 0, line.length() / 2).append(line.toCharArray()).append((Object) LINES).append(number / 3.0);
        builder.insert(1, "in").deleteCharAt(0).replace(2, 4, "re").delete(1, 2).appendCodePoint('é').setLength(20);
        use(builder.reverse().substring(1) + builder.indexOf("e") + builder.charAt(3));
        use(new StringBuffer().append(line).append(number).append('x'));
        use(new StringJoiner(", ", "[", "]").add(line).add("end"));
        use("n=" + number + ", c=" + (char) ('a' + number) + ", l=" + (long) number + ", b=" + (number > 2));
    }

    private static void encode(String line) {
        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, Charset.forName("US-ASCII"))) {
            use(new String(line.getBytes(charset), charset));
            use(charset.decode(ByteBuffer.wrap(charset.encode(line).array())));
        }
        var out = new PrintStream(OutputStream.nullOutputStream(), true, StandardCharsets.UTF_8);
        out.println(line);
        out.print(line.length());
        out.println();
        use(Base64.getDecoder().decode(Base64.getEncoder().encodeToString(line.getBytes(StandardCharsets.UTF_8))).length);
        use(URLDecoder.decode(URLEncoder.encode(line, StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    }

    private static void match(String line) {
        for (String regex : List.of("\\w+|\\d+(\\.\\d*)?", "^\\s*([a-z]+)\\s*=\\s*(.*?)(?:,|$)", "(?i)\\b[^\\s.]{2,5}\\b", "\\p{L}+")) {
            Pattern pattern = Pattern.compile(regex);
            use(pattern.matcher(line).results().map(MatchResult::group).toList());
            use(pattern.matcher(line).replaceAll("<$0>") + pattern.matcher(line).matches() + pattern.split(line).length);
        }
        use(line.replaceAll("\\s+", " ") + line.matches(".*\\d.*") + Pattern.quote(line));
        use(new Scanner(line).tokens().count());
    }

    private static void format() throws Exception {
        use(String.format("%s %5d %-12s %,d %08.3f %x %c %b%n", "text", 42, LINES, 1234567L, Math.PI, 255, 'c', true));
        use(MessageFormat.format("{0} has {1} items", "list", 3));
        use(new SimpleDateFormat("yyyy-MM-dd'T'HH:mm:ss.SSSZ").format(new Date()));
        use(ZonedDateTime.now().format(DateTimeFormatter.ISO_OFFSET_DATE_TIME) + LocalDate.parse("2024-02-29").plusDays(3));
        use(Duration.between(Instant.EPOCH, Instant.now()) + " " + Instant.now());
        use(new URI("https://example.org:8080/a/b%20c?x=1#top").resolve("../d").normalize().toURL());
        var trace = new StringWriter();
        new IllegalStateException("outer", new NumberFormatException("inner")).printStackTrace(new PrintWriter(trace));
        use(trace);
    }
}
