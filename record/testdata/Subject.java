import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Programs whose traces are known. The tests count the instances of these classes at each System.gc(). */
public class Subject {
    static class Tree { Tree left, right; }
    static class Field {}
    static class Static {}
    static class Element {}
    static class Copied {}
    static class Cloned {}
    static class Swapped {}
    static class Captured {}
    static class Reflected {}
    static class Weak {}
    static class Revived {}
    static class Soft {}
    static class Value {}
    static class Link { Link next; }
    static class Job {}

    static Object global;
    static volatile Object sink;
    static final List<Object> KEPT = new ArrayList<>();
    Object field;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "lifetimes" -> lifetimes();
            case "threads" -> threads();
            case "weak" -> weakMap();
            case "loads" -> loads();
            case "endless" -> endless();
            default -> {
                System.out.println(new String(System.in.readAllBytes()).toUpperCase() + Runtime.getRuntime().maxMemory());
                System.err.println("on standard error");
                Runtime.getRuntime().halt(7);
            }
        }
    }

    static Tree tree(int depth) {
        Tree t = new Tree();
        if (depth > 0) {
            t.left = tree(depth - 1);
            t.right = tree(depth - 1);
        }
        return t;
    }

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1008];
    }

    static void lifetimes() throws Exception {
        Tree local = tree(9); // only read from here on
        Subject holder = new Subject();
        holder.field = new Field();
        global = new Static();
        Object[] array = {new Element()}, copy = new Object[1], clone = new Object[] {new Cloned()}.clone();
        System.arraycopy(new Object[] {new Copied()}, 0, copy, 0, 1);
        AtomicReference<Object> atomic = new AtomicReference<>();
        atomic.compareAndSet(null, new Swapped());
        KEPT.add(capture(new Captured()));
        Subject reflected = new Subject();
        Subject.class.getDeclaredField("field").set(reflected, new Reflected());
        WeakHashMap<Object, Object> map = new WeakHashMap<>();
        Object[] key = {new Object()};
        map.put(key[0], new Value());
        WeakReference<Object> revived = new WeakReference<>(new Revived());
        KEPT.add(List.of(holder, array, copy, clone, atomic, reflected, map, key, new WeakReference<>(new Weak()), new SoftReference<>(new Soft())));
        churn(8);
        System.gc();

        sink = revived.get();
        holder.field = global = array[0] = copy[0] = clone[0] = key[0] = reflected.field = null;
        atomic.set(null);
        KEPT.remove(0);
        churn(8);
        if (local.left == null) throw new AssertionError();
        local = null;
        churn(8);
        System.gc();
    }

    static Supplier<Object> capture(Object o) {
        return () -> o;
    }

    static void threads() throws Exception {
        Tree local = tree(9); // main holds this while it waits
        Thread[] workers = new Thread[2];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Thread(() -> {
                for (int j = 0; j < 50_000; j++) sink = new Job();
                churn(2);
                System.gc();
            }, "worker" + i);
        }
        for (Thread t : workers) t.start();
        for (Thread t : workers) t.join();
        Thread.sleep(300);
        if (local.left == null) throw new AssertionError();
    }

    static void weakMap() {
        WeakHashMap<Object, Object> map = new WeakHashMap<>();
        global = map;
        for (int i = 0; i < 100_000; i++) {
            Object key = new Object();
            map.put(key, new Value());
            if (i % 100 == 0) KEPT.add(key);
        }
    }

    static void loads() {
        Link ring = new Link();
        ring.next = ring;
        for (int i = 0; i < 500_000; i++) ring = ring.next;
    }

    static void endless() throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shut down")));
        for (Tree local = tree(9); local.left != null; Thread.sleep(5)) churn(1);
    }
}
