// The text of NullPointerExceptions, for each kind of action and each way of naming the null.
import java.util.List;

public class NullPointerMessages {
    static class Node {
        Node next;
        Node[][] grid = new Node[2][];
        long wide;
        static Node none(int a, String b, Object[] c, List<String> d, StringBuilder e) { return null; }
        int viaThis() { return next.next.viaThis(); }
    }

    static Node root = new Node();
    static int[] indices = {1};
    static long sink;

    static void show(Runnable action) {
        try {
            action.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static void parameters(long first, Node second, int which) {
        if (which == 0) second.wide = first;
        second = second == null ? null : root;
        second.wide = 1;
    }

    static void locals(boolean flag) {
        double pad = 1;
        double[] values = null;
        if (flag) values[0] = pad;
        sink = (flag ? root : root.next).wide;
    }

    static void inHandler() {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            e.getCause().toString();
        }
    }

    public static void main(String[] args) {
        show(() -> parameters(1, null, 0));
        show(() -> parameters(1, null, 1));
        show(() -> locals(true));
        show(() -> locals(false));
        show(NullPointerMessages::inHandler);
        show(() -> root.viaThis());
        show(() -> root.grid[indices[0]][300].wide++);
        show(() -> root.grid[(int) sink + 1][0] = root);
        show(() -> Node.none(1, "", null, null, null).wide += 2);
        show(() -> sink = ((String) (Object) root.next).length());
        show(() -> sink = ((byte[]) null)[0]);
        show(() -> sink = new Node().next.grid.length);
        show(() -> { synchronized (root.next) { sink++; } });
        show(() -> { throw (RuntimeException) null; });
        show(() -> { throw new NullPointerException(); });
        show(() -> System.arraycopy(null, 0, indices, 0, 0));
        Node deep = new Node();
        for (int i = 0; i < 7; i++) {
            Node outer = new Node();
            outer.next = deep;
            deep = outer;
        }
        Node chain = deep;
        show(() -> chain.next.next.next.next.next.next.next.next.wide = 0);
        java.util.function.Function<String, Integer> hidden = String::length;
        show(() -> hidden.apply(null));
    }
}
