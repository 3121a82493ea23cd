package java.lang;

import java.io.IOException;
import java.lang.ref.Reference;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * What rewritten classes call, and the log that it goes into.
 *
 * The JVM runs without a collector, so a compressed reference is an object's identity and its time
 * of birth. A hook allocates nothing and calls no rewritten code, except while its thread is muted.
 * These classes are patched into java.base, which every class loader can see.
 */
public final class GcsimHooks {
    static final Unsafe U = Unsafe.getUnsafe();

    // A record is five words. The first has the thread and one of these kinds, which convert/log.go explains.
    static final int RECORD = 20;
    static final int ALLOCATE = 1, STORE_FIELD = 2, STORE_STATIC = 3, STORE_ELEMENT = 4, STORE_OFFSET = 5,
        LOAD_FIELD = 6, LOAD_ELEMENT = 7, HOLD = 8, SAMPLE = 9, TICK = 10, BLOCK = 11, START = 12, END = 13,
        COLLECT = 14, MUTE = 15;

    // Each thread has a cache line of these, outside the heap.
    static final int OWNER = 0, MUTED = 8, BLOCKS = 12, LOADS = 16, COUNTS = 24, CPU = 32, SAMPLE_AT = 40, SAMPLE_AFTER = 48;
    static final int LINES = 1 << 16, LINE = 64;
    static final long THREADS = (U.allocateMemory((LINES + 1) * LINE) + LINE - 1) & -LINE;

    static final long CURSOR = U.allocateMemory(2 * LINE) + LINE, CLOSED = 1L << 60;
    static final long TID = U.objectFieldOffset(Thread.class, "tid"), REFERENT = U.objectFieldOffset(Reference.class, "referent");
    static long log, capacity;

    private GcsimHooks() {}

    @ForceInline
    static Thread thread() {
        return Thread.currentThread(); // or its carrier: agent.go
    }

    @ForceInline
    static long line(long tid) {
        return THREADS + (tid & (LINES - 1)) * LINE;
    }

    @ForceInline
    static long tid() {
        return U.getLong(thread(), TID);
    }

    /** Returns the address of a new record, or 0 if the thread is muted. */
    @ForceInline
    static long reserve() {
        long tid = tid(), line = line(tid);
        if (U.getLong(null, line + OWNER) != tid) {
            GcsimThreads.start(tid);
        }
        if (U.getInt(null, line + MUTED) != 0) {
            return 0;
        }
        long n = U.getAndAddLong(null, CURSOR, 1);
        return n < capacity && (n & 1023) != 0 ? log + n * RECORD : GcsimThreads.checkpoint(n);
    }

    /** Completes a record. One that has no kind is skipped. */
    @ForceInline
    static void commit(long at, int kind, int number) {
        U.putInt(null, at + 4, number);
        U.putInt(null, at, (int) tid() << 4 | kind);
    }

    @DontInline
    static void record(int kind, int number, Object holder, Object old, Object value) {
        long at = reserve();
        if (at != 0) {
            U.putReference(null, at + 8, holder);
            U.putReference(null, at + 12, old);
            U.putReference(null, at + 16, value);
            commit(at, kind, number);
        }
    }

    @DontInline
    public static void allocated(Object o, int site) {
        long at = reserve();
        if (at != 0) {
            U.putReference(null, at + 8, o);
            commit(at, ALLOCATE, site);
            long address = U.getInt(null, at + 8) & 0xffffffffL;
            if (address >= U.getLong(null, line(tid()) + SAMPLE_AT)) {
                GcsimThreads.advance(address);
            }
        }
    }

    public static void storeField(Object value, Object holder, Object old, int field) {
        record(STORE_FIELD, field, holder, old, value);
    }

    public static void storeStatic(Object value, Object old, int field) {
        record(STORE_STATIC, field, null, old, value);
    }

    @Hidden
    @DontInline
    public static void storeElement(Object[] array, int index, Object value) {
        Object old = array[index];
        array[index] = value;
        record(STORE_ELEMENT, index, array, old, value);
    }

    @Hidden
    public static void arraycopy(Object source, int from, Object target, int to, int length) {
        if (target instanceof Object[] && source instanceof Object[]) {
            copies((Object[]) source, from, (Object[]) target, to, length);
        }
        System.arraycopy(source, from, target, to, length);
    }

    private static void copies(Object[] source, int from, Object[] target, int to, int length) {
        if ((from | to) < 0 || length > source.length - from || length > target.length - to) {
            return;
        }
        for (int i = 0; i < length; i++) {
            if (source[from + i] != target[to + i]) {
                record(STORE_ELEMENT, to + i, target, target[to + i], source[from + i]);
            }
        }
    }

    public static void putReference(Unsafe u, Object holder, long offset, Object value) {
        getAndSetReference(u, holder, offset, value);
    }

    public static Object getAndSetReference(Unsafe u, Object holder, long offset, Object value) {
        Object old = u.getAndSetReference(holder, offset, value);
        record(STORE_OFFSET, (int) offset, holder, old, value);
        return old;
    }

    public static Object compareAndExchangeReference(Unsafe u, Object holder, long offset, Object expected, Object value) {
        Object old = u.compareAndExchangeReference(holder, offset, expected, value);
        if (old == expected) {
            record(STORE_OFFSET, (int) offset, holder, old, value);
        }
        return old;
    }

    public static boolean compareAndSetReference(Unsafe u, Object holder, long offset, Object expected, Object value) {
        return compareAndExchangeReference(u, holder, offset, expected, value) == expected;
    }

    public static boolean weakCompareAndSetReference(Unsafe u, Object holder, long offset, Object expected, Object value) {
        return compareAndSetReference(u, holder, offset, expected, value);
    }

    public static void loadField(Object holder, int field) {
        record(LOAD_FIELD, field, holder, null, null);
    }

    public static void loadElement(Object array, int index) {
        record(LOAD_ELEMENT, index, array, null, null);
    }

    @DontInline
    public static void loaded(int loads) {
        long line = line(tid());
        U.putLong(null, line + LOADS, U.getLong(null, line + LOADS) + loads);
        U.putLong(null, line + COUNTS, U.getLong(null, line + COUNTS) + 1);
    }

    /** A referent must live until the program last asks for it. */
    public static void getReferent(Object o) {
        if (o instanceof Reference) {
            record(HOLD, 0, U.getReference(o, REFERENT), null, null);
        }
    }

    public static void clearReferent(Object o) {
        record(STORE_OFFSET, (int) REFERENT, o, U.getReference(o, REFERENT), null);
    }

    public static void collects() {
        record(COLLECT, 0, null, null, null);
    }

    public static void blocks() {
        GcsimThreads.blocks();
    }

    public static void wakes() {
        GcsimThreads.wakes();
    }

    public static void threadEnds() {
        GcsimThreads.ends();
    }

    public static void programEnds() {
        GcsimAgent.finish(false);
    }

    public static void launchFails() throws IOException {
        GcsimAgent.abandon();
    }

    // A program that sizes its caches by the heap sees the one that it would have had, half full.

    public static long maxMemory(long real) {
        return GcsimAgent.heap;
    }

    public static long totalMemory(long real) {
        return GcsimAgent.heap;
    }

    public static long freeMemory(long real) {
        return GcsimAgent.heap / 2;
    }
}
