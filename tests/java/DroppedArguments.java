// An object that was only ever an argument of a finished call is collected.
import java.lang.ref.WeakReference;
import java.util.HashMap;

public class DroppedArguments {
    public static void main(String[] args) {
        HashMap<Object, Object> map = new HashMap<>();
        Object value = new Object();
        WeakReference<Object> watch = new WeakReference<>(value);
        map.getOrDefault("key", value);
        value = null;
        System.gc();
        System.out.println(watch.refersTo(null));
    }
}
