// The calls that used a key leave their traces just where a collection's own frames will lie, and those must not
// keep it alive. Compiled frames may still hold stale words, so this is for the interpreter.
// modes: -jit -eager-jit -gc-stress -cold-boot
import java.util.WeakHashMap;

public class DroppedKey {
    public static void main(String[] args) throws Exception {
        var map = new WeakHashMap<Object, String>();
        Object key = new Object();
        map.put(key, "value");
        System.gc();
        System.out.println("held " + map.get(key));
        key = null;
        for (int i = 0; i < 100 && !map.isEmpty(); i++) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("dropped " + map.isEmpty());
    }
}
