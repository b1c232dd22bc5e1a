package training;

import static training.Main.use;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collections and streams, with several kinds of element so that no one kind shapes the code. */
final class Containers {
    private record Point(int x, String label) implements Comparable<Point> {
        @Override
        public int compareTo(Point other) {
            return Integer.compare(x, other.x);
        }
    }

    private Containers() {}

    static void run() {
        exercise(IntStream.range(0, 70).mapToObj(i -> "key" + i * 7919 % 101).toList());
        exercise(IntStream.range(0, 70).map(i -> i * 7919 % 1009).boxed().toList());
        exercise(IntStream.range(0, 70).mapToObj(i -> new Point(i * 31 % 67, "p")).toList());
        exercise(List.of(TimeUnit.values()));
        var units = new EnumMap<TimeUnit, String>(TimeUnit.class);
        EnumSet.allOf(TimeUnit.class).forEach(unit -> units.put(TimeUnit.valueOf(unit.name()), unit.toString()));
        use(units + " " + EnumSet.of(TimeUnit.DAYS).contains(TimeUnit.HOURS));
        int[] numbers = IntStream.range(0, 300).map(i -> i * 7919 % 307).toArray();
        var bits = new BitSet();
        Arrays.stream(numbers).limit(50).forEach(bits::set);
        Arrays.sort(numbers);
        use(Arrays.binarySearch(numbers, 9) + Arrays.hashCode(numbers) + bits.nextSetBit(3) + bits.cardinality());
        Arrays.fill(numbers, 0, 100, 1);
        use(Arrays.toString(Arrays.copyOfRange(numbers, 95, 105)) + Arrays.equals(numbers, numbers.clone()));
    }

    private static <T extends Comparable<T>> void exercise(List<T> items) {
        List<Map<T, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
                new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>());
        maps.forEach(map -> exerciseMap(map, items));
        List<Collection<T>> collections = List.of(new ArrayList<>(), new LinkedList<>(), new HashSet<>(),
                new LinkedHashSet<>(), new TreeSet<>(), new ArrayDeque<>(), new PriorityQueue<>(), new Stack<>(),
                new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>());
        collections.forEach(collection -> exerciseCollection(collection, items));

        List<T> list = new ArrayList<>(items);
        Collections.sort(list);
        list.sort(Comparator.<T, Integer>comparing(Object::hashCode).thenComparing(Comparator.reverseOrder()));
        list.add(1, list.set(0, list.remove(2)));
        use(list.subList(1, 4).indexOf(list.getLast()) + " " + list.equals(items) + Objects.hash(list, Set.copyOf(list)));
        for (T item : Collections.unmodifiableList(Arrays.asList(items.get(0), items.get(1)))) use(item);

        use(items.stream().filter(Objects::nonNull).map(Object::toString).distinct().sorted().limit(9)
                .collect(Collectors.joining(",")));
        use(items.stream().collect(Collectors.groupingBy(item -> item.hashCode() % 5, Collectors.counting())).size());
        use(items.stream().collect(Collectors.toMap(Function.identity(), Object::hashCode, Integer::sum)).size());
        use(items.stream().flatMap(item -> Stream.of(item, item)).skip(1).collect(Collectors.toSet()).size());
        use(items.stream().mapToLong(Object::hashCode).sum() + items.stream().collect(Collectors.toList()).size());
        use(items.stream().anyMatch(item -> item.hashCode() == 3) + " " + items.stream().max(Comparator.naturalOrder()));
        use(items.stream().findFirst().map(Object::toString).flatMap(Optional::ofNullable).orElseGet(String::new));
    }

    private static <T> void exerciseMap(Map<T, Integer> map, List<T> keys) {
        for (T key : keys) {
            if (!map.containsKey(key)) map.put(key, map.size());
            map.merge(key, map.get(key), Integer::sum);
        }
        int total = 0;
        for (Map.Entry<T, Integer> entry : map.entrySet()) total += entry.getValue() + entry.getKey().hashCode();
        for (int value : map.values()) total += value;
        for (T key : map.keySet()) total += map.getOrDefault(key, 0);
        for (T key : keys.subList(0, keys.size() / 2)) {
            map.remove(key);
            map.computeIfAbsent(key, Object::hashCode);
            map.putIfAbsent(key, total);
        }
        map.forEach((key, value) -> use(value));
        use(new HashMap<>(map).size() + Map.copyOf(new HashMap<>(map)).get(keys.getFirst()));
        map.clear();
    }

    private static <T> void exerciseCollection(Collection<T> collection, List<T> items) {
        items.forEach(collection::add);
        int total = 0;
        for (T item : collection) total += item.hashCode();
        for (T item : items.subList(0, 5)) total += collection.contains(item) && collection.remove(item) ? 1 : 0;
        collection.addAll(items.subList(0, 3));
        collection.removeIf(item -> item.hashCode() % 7 == 0);
        use(total + collection.toArray().length + collection.toArray(new Object[0]).length + " " + collection.isEmpty());
        collection.clear();
    }
}
