package java.lang;

import static java.lang.GcsimHooks.*;

import java.lang.management.ThreadMXBean;
import java.util.EnumSet;
import java.util.function.Consumer;
import sun.management.ManagementFactoryHelper;

/** Each thread's time and stack, and the muting that keeps the recorder's own work out of the trace. */
final class GcsimThreads implements Consumer<StackWalker.StackFrame> {
    /** The least allocation between two samples of a stack, in words of 8 bytes. */
    static final long SAMPLE_WORDS = 1 << 15;
    /** How many times its own garbage, and its own time, must pass before a sample is repeated. */
    static final int SAMPLE_SPACING = 40, BLOCKED_SPACING = 200;
    /** How often a thread's stack is sampled as it blocks, whatever that costs. */
    static final int FREE_SAMPLES = 64;

    static final ThreadMXBean CLOCKS = ManagementFactoryHelper.getThreadMXBean();
    static final StackWalker WALKER = LiveStackFrame.getStackWalker(EnumSet.of(StackWalker.Option.SHOW_HIDDEN_FRAMES));

    /** A recent top of the heap, and how much of the heap is the recorder's, in words. */
    static volatile long clock, garbage;

    private final long begin;

    private GcsimThreads(long begin) {
        this.begin = begin;
    }

    static long address(Object o) {
        long scratch = line(tid()) + LINE - 4;
        U.putReference(null, scratch, o);
        return U.getInt(null, scratch) & 0xffffffffL;
    }

    static long top() {
        return address(new Object()) + 2;
    }

    static boolean muted() {
        long tid = tid();
        if (U.getLong(line(tid) + OWNER) != tid) {
            start(tid);
        }
        return U.getInt(line(tid) + MUTED) != 0;
    }

    static void mute(boolean on) {
        U.putInt(line(tid()) + MUTED, on ? 1 : 0);
    }

    static void start(long tid) {
        long line = line(tid);
        U.setMemory(line, LINE, (byte) 0);
        U.putLong(line + OWNER, tid);
        U.putLong(line + SAMPLE_AT, clock + SAMPLE_WORDS);
        mute(true);
        if (tid != 0) { // or else it is a native thread that is still making its Thread
            U.putLong(line + CPU, CLOCKS.getCurrentThreadCpuTime());
            append(START, micros(), (int) address(thread()), 0, 0);
            mute(false);
        }
    }

    private static int micros() {
        return (int) (System.nanoTime() / 1000);
    }

    /** Logs a record of a muted thread. */
    private static void append(int kind, int number, int a, int b, int c) {
        long n = U.getAndAddLong(null, CURSOR, 1), at = log + n * RECORD;
        if (n < capacity) {
            U.putInt(at + 8, a);
            U.putInt(at + 12, b);
            U.putInt(at + 16, c);
            commit(at, kind, number);
        }
    }

    /** Stands in for record n, at every so many and past the log's end. */
    static long checkpoint(long n) {
        if (n >= capacity || GcsimAgent.isFull(n)) {
            GcsimAgent.finish(true);
            return 0;
        }
        tick(TICK);
        return log + n * RECORD;
    }

    /** Logs the time and the loads since the thread's last tick. A virtual thread leaves that to its carrier. */
    static void tick(int kind) {
        long line = line(tid());
        mute(true);
        try {
            long now = CLOCKS.getCurrentThreadCpuTime(), last = U.getLong(line + CPU);
            if (now < 0) {
                return;
            }
            long cpu = last < 0 ? 0 : now - last, loads = U.getLong(line + LOADS), counts = U.getLong(line + COUNTS);
            int parts = (int) (Math.max(cpu, loads) >> 31) + 1;
            for (int i = 1; i <= parts; i++) {
                append(i < parts ? TICK : kind, micros(), (int) (cpu / parts), (int) (loads / parts), (int) (counts / parts));
            }
            restart(now);
        } finally {
            mute(false);
        }
    }

    private static void restart(long cpu) {
        long line = line(tid());
        U.putLong(line + CPU, cpu);
        U.putLong(line + LOADS, 0);
        U.putLong(line + COUNTS, 0);
    }

    /** Starts work of the recorder's own, on a thread that is not muted. */
    static void beginOwnWork() {
        tick(TICK);
        mute(true);
    }

    /** Disowns the time since beginOwnWork, and the objects from an address on. */
    static long endOwnWork(long begin) {
        try {
            long end = top(), cpu = CLOCKS.getCurrentThreadCpuTime();
            append(MUTE, 0, (int) begin, (int) end, 0);
            garbage += end - begin;
            clock = end;
            if (cpu >= 0) {
                restart(cpu);
            }
            return end;
        } finally {
            mute(false);
        }
    }

    /** The thread has allocated at an address that is past its next sample. */
    static void advance(long address) {
        clock = address;
        if (GcsimAgent.isFull(0)) {
            GcsimAgent.finish(true);
        }
        sample();
        U.putLong(line(tid()) + SAMPLE_AFTER, 0); // what it holds now, it may not hold when it blocks
    }

    /** Logs what the thread's frames hold. A structure that only a local variable keeps is in no other record. */
    static void sample() {
        beginOwnWork();
        long begin = top() - 2;
        try {
            append(SAMPLE, 0, 0, 0, 0);
            WALKER.forEach(new GcsimThreads(begin));
        } catch (StackOverflowError e) {
            // The program may have room enough to go on.
        } finally {
            long end = endOwnWork(begin);
            U.putLong(line(tid()) + SAMPLE_AT, end + Math.max(SAMPLE_WORDS, SAMPLE_SPACING * Math.min(end - begin, SAMPLE_WORDS)));
        }
    }

    @Override
    public void accept(StackWalker.StackFrame frame) {
        LiveStackFrame live = (LiveStackFrame) frame;
        hold(live.getLocals());
        hold(live.getStack());
    }

    private void hold(Object[] values) {
        for (Object o : values) {
            long address = address(o);
            if (o != null && address < begin) {
                append(HOLD, 1, (int) address, 0, 0);
            }
        }
    }

    static void blocks() {
        if (muted()) {
            return;
        }
        long line = line(tid()), now = System.nanoTime(), after = U.getLong(line + SAMPLE_AFTER);
        int blocks = U.getInt(line + BLOCKS);
        if (blocks < FREE_SAMPLES || after == 0 || now - after > 0) {
            sample();
            U.putInt(line + BLOCKS, blocks + 1);
            U.putLong(line + SAMPLE_AFTER, now + BLOCKED_SPACING * Math.min(System.nanoTime() - now, 500_000));
        }
        tick(BLOCK);
    }

    static void wakes() {
        if (muted()) {
            return;
        }
        if (clock >= U.getLong(line(tid()) + SAMPLE_AT)) {
            sample();
        } else {
            tick(TICK);
        }
    }

    static void ends() {
        if (!muted()) {
            tick(TICK);
            record(END, 0, null, null, null);
        }
    }
}
