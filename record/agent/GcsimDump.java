package java.lang;

import static java.lang.GcsimHooks.*;
import static java.lang.GcsimThreads.address;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;

/**
 * Writes the log, the classes, and the size and references of every object ever
 * allocated. It writes no other data of the program's. convert/dump.go reads it.
 */
final class GcsimDump {
    private static final int ARRAY_LENGTH = 12, ELEMENTS = 16;

    /** A class's number in the dump, and the offsets of its references. */
    private static final class Shape {
        int number;
        /** In bytes, once known: that of an instance, or of an array's element. */
        int size, elementSize;
        int[] fields = {}, statics = {};
    }

    private final GcsimOutput out = new GcsimOutput(GcsimAgent.descriptor(GcsimAgent.DUMP_FD));
    private final IdentityHashMap<Class<?>, Shape> shapes = new IdentityHashMap<>();
    private final ArrayList<Thread> threads = new ArrayList<>();

    /** Initializes the classes that write needs: a thread that waits for it may be in the midst of doing so. */
    static void prepare() throws IOException {
        new GcsimDump().shape(Shape.class);
        reflect(GcsimDump.class);
        Thread.getAllStackTraces();
    }

    static void write(long records) throws IOException {
        long top = GcsimThreads.top();
        Thread.getAllStackTraces(); // a safepoint, after which each object below top has its header
        GcsimDump dump = new GcsimDump();
        GcsimOutput out = dump.out;
        for (long word : new long[] {GcsimAgent.bottom, GcsimAgent.started, top, records}) {
            out.word((int) word);
        }
        out.memory(null, log, records * RECORD);
        for (Class<?> c : GcsimAgent.instrumentation.getAllLoadedClasses()) {
            dump.shape(c);
        }
        out.word(0);
        dump.objects(top);
        out.word(dump.threads.size());
        for (Thread t : dump.threads) {
            out.word((int) address(t));
            out.text(t.getName() == null ? "" : t.getName());
        }
        for (int picoseconds : timeHooks(records)) {
            out.word(picoseconds);
        }
        out.flush();
    }

    /** Describes a class, after its superclass. */
    private Shape shape(Class<?> c) throws IOException {
        Shape shape = shapes.get(c);
        if (shape != null) {
            return shape;
        }
        shape = new Shape();
        if (c.getSuperclass() != null) {
            shape.fields = shape(c.getSuperclass()).fields;
        }
        shape.number = shapes.size();
        shape.elementSize = c.isArray() ? U.arrayIndexScale(c) : 0;
        shapes.put(c, shape);
        ArrayList<String> references = c.isArray() ? new ArrayList<>() : references(c);
        out.word((int) address(c));
        out.word((int) address(c.getSuperclass()));
        out.word((int) address(c.getClassLoader0()));
        out.text(c.getName());
        out.word(references.size());
        for (String field : references) {
            int offset = offset(c, field.substring(1));
            if (field.charAt(0) == 's') {
                shape.statics = with(shape.statics, offset);
            } else {
                shape.fields = with(shape.fields, offset);
            }
            out.text(field);
            out.word(offset);
        }
        return shape;
    }

    private static int offset(Class<?> c, String field) {
        try {
            return (int) U.objectFieldOffset(c, field);
        } catch (InternalError e) {
            return 0; // the header, which is no object's address
        }
    }

    private static int[] with(int[] list, int last) {
        list = Arrays.copyOf(list, list.length + 1);
        list[list.length - 1] = last;
        return list;
    }

    /**
     * Names the references that a class declares, each after an s if it is static and else an i.
     * gcsim has read most classes. Reflection would hide some fields, and load the types of all.
     */
    private static ArrayList<String> references(Class<?> c) throws IOException {
        byte[] reply = GcsimAgent.ask(GcsimAgent.FIELDS, address(c.getClassLoader0()), c.getName().getBytes("UTF-8"));
        if (reply.length == 0) {
            return reflect(c);
        }
        ArrayList<String> fields = new ArrayList<>(Arrays.asList(new String(reply, "UTF-8").split(";")));
        fields.remove("");
        return fields;
    }

    private static ArrayList<String> reflect(Class<?> c) {
        ArrayList<String> fields = new ArrayList<>();
        try {
            for (Field f : c.getDeclaredFields()) {
                if (!f.getType().isPrimitive()) {
                    fields.add((Modifier.isStatic(f.getModifiers()) ? "s" : "i").concat(f.getName()));
                }
            }
        } catch (LinkageError e) {
            // Its instances go without references.
        }
        return fields;
    }

    private void objects(long top) throws IOException {
        Object[] cell = new Object[1];
        Shape[] recent = new Shape[1 << 12];
        Class<?>[] recentClasses = new Class<?>[recent.length];
        for (long at = GcsimAgent.bottom; at < top; ) {
            U.putIntVolatile(cell, ELEMENTS, (int) at);
            Object o = U.getReferenceVolatile(cell, ELEMENTS);
            int hash = U.getInt(o, 8L) * 0x9e3779b1 >>> 20; // of its header's class pointer
            if (recentClasses[hash] != o.getClass()) {
                recent[hash] = shapes.get(recentClasses[hash] = o.getClass());
            }
            at += object(o, recent[hash]);
        }
    }

    /** Writes an object, and returns its size in words. */
    private long object(Object o, Shape shape) throws IOException {
        long size = words(o, shape);
        out.word(shape.number);
        out.word((int) size);
        if (o instanceof Object[]) {
            for (long at = ARRAY_LENGTH, end = ELEMENTS + 4L * ((Object[]) o).length; at < end; at += 4) {
                out.word(U.getInt(o, at));
            }
            return size;
        }
        Shape mirrored = o instanceof Class ? shapes.get(o) : null;
        out.word(shape.fields.length + (mirrored == null ? 0 : mirrored.statics.length));
        slots(o, shape.fields);
        if (mirrored != null) {
            slots(o, mirrored.statics);
        } else if (o instanceof Thread && !o.getClass().getName().equals("java.lang.VirtualThread")) {
            threads.add((Thread) o);
        }
        return size;
    }

    private static long words(Object o, Shape shape) {
        if (shape.elementSize != 0) {
            return (ELEMENTS + (long) U.getInt(o, (long) ARRAY_LENGTH) * shape.elementSize + 7) / 8;
        }
        if (shape.size != 0) {
            return shape.size / 8;
        }
        long size = GcsimAgent.instrumentation.getObjectSize(o);
        if (!(o instanceof Class) && !o.getClass().getName().equals("jdk.internal.vm.StackChunk")) {
            shape.size = (int) size;
        }
        return size / 8;
    }

    private void slots(Object o, int[] offsets) throws IOException {
        for (int offset : offsets) {
            out.word(U.getInt(o, (long) offset));
        }
    }

    private static final int ROUNDS = 40, CALLS = 2000;
    private static Object sink;

    /** Returns the picoseconds of a record, of a count of loads, and of an allocation without a buffer. */
    private static int[] timeHooks(long records) {
        int[] least = {Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE};
        GcsimAgent.limit = GcsimAgent.memory = Long.MAX_VALUE;
        capacity = records + GcsimAgent.SPARE_RECORDS;
        U.putLong(CURSOR, records);
        for (int round = 0; round < ROUNDS * least.length; round++) {
            long before = System.nanoTime();
            GcsimThreads.mute(false);
            repeat(round % least.length);
            GcsimThreads.mute(true);
            least[round % least.length] = (int) Math.min(least[round % least.length], (System.nanoTime() - before) * 1000 / CALLS);
        }
        U.putLong(CURSOR, CLOSED);
        return least;
    }

    private static void repeat(int which) {
        for (int i = 0; i < CALLS; i++) {
            switch (which) {
                case 0 -> storeField(sink, sink, sink, 0);
                case 1 -> loaded(1);
                default -> sink = new long[2];
            }
        }
    }
}
