import java.nio.file.Files;
import java.nio.file.Path;

/** Links FOLDER/0 to FOLDER/COUNT-1, each in a loader of its own, and prints what HotSpot makes of each. */
public class DefineEach extends ClassLoader {
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      byte[] bytes = Files.readAllBytes(Path.of(args[0], Integer.toString(i)));
      try {
        // Reflection links a class without initializing it.
        new DefineEach().defineClass(null, bytes, 0, bytes.length).getConstructors();
        System.out.println("accepted");
      } catch (VerifyError | ClassFormatError error) {
        System.out.println(error.getClass().getSimpleName());
      } catch (LinkageError | SecurityException error) {
        System.out.println("unlinkable");
      }
    }
  }
}
