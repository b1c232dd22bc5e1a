package training;

import static training.Main.use;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Files, streams and archives. */
final class InputOutput {
    private InputOutput() {}

    static void run(Path folder) throws IOException {
        Path text = Files.createDirectories(folder).resolve("lines.txt");
        try (var out = new PrintWriter(new FileWriter(text.toFile(), StandardCharsets.UTF_8))) {
            for (int i = 0; i < 20; i++) Text.LINES.forEach(out::println);
        }
        try (var in = new BufferedReader(new FileReader(text.toFile(), StandardCharsets.UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) use(line);
        }
        Files.writeString(folder.resolve("copy.txt"), Files.readString(text) + Files.readAllLines(text).size());
        File file = new File(folder.toString(), "data.bin");
        use(Files.size(text) + " " + Files.isDirectory(text) + Files.exists(text) + text.toRealPath().getParent().relativize(text));
        use(file.exists() + file.getAbsolutePath() + file.getCanonicalFile().getName() + file.getParentFile().list().length + file.toURI());
        data(file);
        archive(folder.resolve("archive.jar"), Files.readAllBytes(text));

        var properties = new Properties();
        properties.load(new StringReader("# comment\nname = value\nlist: a, \\\n  b\n"));
        properties.load(new ByteArrayInputStream("other=\\u00e9\n".getBytes(StandardCharsets.ISO_8859_1)));
        use(properties.stringPropertyNames() + System.getenv("HOME") + System.getProperty("user.dir"));
    }

    private static void data(File file) throws IOException {
        try (var out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file)))) {
            for (int i = 0; i < 100; i++) {
                out.writeInt(i);
                out.writeShort(i);
                out.writeUTF("item");
            }
        }
        try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
            for (int i = 0; i < 100; i++) use(in.readInt() + in.readUnsignedShort() + in.readUTF());
        }
        try (FileChannel channel = FileChannel.open(file.toPath())) {
            ByteBuffer buffer = ByteBuffer.allocate(1024);
            channel.read(buffer);
            for (buffer.flip(); buffer.remaining() > 16; ) use(buffer.getInt() + buffer.getLong() + buffer.getShort() + buffer.get());
        }
    }

    private static void archive(Path path, byte[] contents) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(path))) {
            for (int i = 0; i < 30; i++) {
                zip.putNextEntry(new ZipEntry("folder/Entry" + i + ".class"));
                zip.write(contents, 0, 500);
            }
        }
        try (var jar = new JarFile(path.toFile())) {
            for (ZipEntry entry : jar.stream().toList()) {
                var bytes = new ByteArrayOutputStream();
                use(jar.getInputStream(jar.getJarEntry(entry.getName())).transferTo(bytes) + bytes.toString(StandardCharsets.UTF_8));
            }
        }
    }
}
