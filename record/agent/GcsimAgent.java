package java.lang;

import static java.lang.GcsimHooks.*;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import jdk.internal.access.SharedSecrets;

/** Starts and ends a recording, and asks gcsim for what it needs: record/server.go is the other side. */
public final class GcsimAgent implements ClassFileTransformer, Runnable {
    static final int DUMP_FD = 3, REQUEST_FD = 4, REPLY_FD = 5;
    static final int REWRITE = 1, FIELDS = 2, PROGRESS = 3, FINISHED = 4, FAILED = 5, ABANDONED = 6;
    static final int EXITED = 0, REACHED_LIMIT = 1, FILLED_MEMORY = 2;
    /** Room in the log for timing the hooks. */
    static final long SPARE_RECORDS = 1 << 20;

    private static final GcsimOutput REQUESTS = new GcsimOutput(descriptor(REQUEST_FD));
    private static final FileInputStream REPLIES = new FileInputStream(descriptor(REPLY_FD));

    static Instrumentation instrumentation;
    /** In bytes: the heap that the program is told of, the most that it may allocate, and the most memory to use. */
    static long heap, limit, memory;
    /** In words: where the heap starts, and where the program's part of it does. */
    static long bottom, started;
    private static volatile boolean recording, finished;

    private GcsimAgent() {}

    static FileDescriptor descriptor(int number) {
        FileDescriptor fd = new FileDescriptor();
        SharedSecrets.getJavaIOFileDescriptorAccess().set(fd, number);
        return fd;
    }

    public static void premain(String arguments, Instrumentation given) throws Exception {
        instrumentation = given;
        String[] numbers = arguments.split(",");
        heap = Long.parseLong(numbers[0]);
        memory = Math.min(Long.parseLong(numbers[2]), Runtime.getRuntime().maxMemory() / 8 * 7);
        limit = Long.parseLong(numbers[1]);
        U.setMemory(THREADS, LINES * LINE, (byte) 0);
        U.putLong(THREADS + OWNER, -1);
        U.putLong(CURSOR, 0);
        try {
            findBottom();
            log = U.allocateMemory(memory + SPARE_RECORDS * RECORD); // fresh pages: zero, and free until used
            start();
        } catch (Exception | OutOfMemoryError e) {
            fail(e);
            Runtime.getRuntime().halt(1);
        }
    }

    private static void findBottom() {
        Runtime runtime = Runtime.getRuntime();
        for (int tries = 0; tries < 100; tries++) {
            long before = GcsimThreads.top(), used = runtime.totalMemory() - runtime.freeMemory();
            if (GcsimThreads.top() == before + 2 && U.getInt(new int[7], 12L) == 7) {
                bottom = before - used / 8;
                return;
            }
        }
        throw new IllegalStateException("an option has changed how objects are laid out or allocated");
    }

    private static void start() throws Exception {
        // Whatever the recorder will run is loaded now, as the JVM rewrites no class that a rewriting loads.
        GcsimThreads.muted();
        GcsimThreads.sample();
        GcsimThreads.mute(true);
        GcsimDump.prepare();
        ask(PROGRESS, 0, new byte[0]);
        ThreadGroup system = Thread.currentThread().getThreadGroup().getParent();
        Thread watcher = new Thread(system, new GcsimAgent(), "gcsim");
        watcher.setDaemon(true);
        watcher.start();

        instrumentation.addTransformer(new GcsimAgent(), true);
        ArrayList<Class<?>> classes = new ArrayList<>();
        for (Class<?> c : instrumentation.getAllLoadedClasses()) {
            if (instrumentation.isModifiableClass(c)) {
                classes.add(c);
            }
        }
        U.putLong(CURSOR, CLOSED);
        instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));

        GcsimThreads.clock = started = GcsimThreads.top();
        GcsimThreads.garbage = 0;
        U.putLong(CURSOR, 0);
        capacity = Math.min(memory / RECORD, 1L << 30);
        recording = true;
        GcsimThreads.start(tid());
    }

    static synchronized byte[] ask(int request, long number, byte[] body) throws IOException {
        REQUESTS.word(request);
        REQUESTS.word((int) number);
        REQUESTS.bytes(body);
        REQUESTS.flush();
        return read(U.getInt(read(4), GcsimOutput.BYTES));
    }

    private static void fail(Throwable e) throws IOException {
        String where = e instanceof IOException ? "" : " at " + Arrays.toString(e.getStackTrace());
        ask(FAILED, 0, (e + where).getBytes("UTF-8"));
    }

    private static byte[] read(int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int at = 0, n; at < length; at += n) {
            if ((n = REPLIES.read(bytes, at, length - at)) < 0) {
                throw new IOException("gcsim has gone");
            }
        }
        return bytes;
    }

    @Override
    public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean muted = GcsimThreads.muted();
        if (!muted) {
            GcsimThreads.beginOwnWork();
        }
        try {
            byte[] rewritten = finished ? new byte[0] : ask(REWRITE, GcsimThreads.address(loader), bytes);
            return rewritten.length == 0 ? null : rewritten;
        } catch (IOException e) {
            return null;
        } finally {
            if (!muted) {
                GcsimThreads.endOwnWork(GcsimThreads.address(name == null ? bytes : name)); // the JVM made these for this call
            }
        }
    }

    private static long allocatedWords() {
        return recording ? Math.max(0, GcsimThreads.clock - started - GcsimThreads.garbage) : 0;
    }

    static boolean isFull(long records) {
        return recording && (8 * allocatedWords() >= limit || 8 * (GcsimThreads.clock - bottom) + records * RECORD >= memory);
    }

    /** Reports progress, and ends the JVM if gcsim asks, or has gone. */
    @Override
    public void run() {
        GcsimThreads.muted();
        GcsimThreads.mute(true);
        byte[] nothing = new byte[0];
        try {
            do {
                try {
                    Thread.sleep(200);
                } catch (InterruptedException e) {
                    // Some programs interrupt all threads.
                }
            } while (ask(PROGRESS, allocatedWords(), nothing).length == 0);
            finish(false);
        } catch (IOException e) {
            recording = false;
        }
        Runtime.getRuntime().halt(1);
    }

    /** There is no program to record, as java could not find its main method. */
    static void abandon() throws IOException {
        recording = false;
        U.putLong(CURSOR, CLOSED);
        ask(ABANDONED, 0, new byte[0]);
    }

    /** Closes the log, and writes it and the heap. Each other thread waits here when it next wants a record. */
    static void finish(boolean full) {
        if (!recording) {
            return;
        }
        if (!GcsimThreads.muted()) {
            GcsimThreads.sample();
        }
        synchronized (GcsimDump.class) {
            if (!recording || finished) {
                return;
            }
            GcsimThreads.mute(true);
            finished = true;
            boolean atLimit = 8 * allocatedWords() >= limit;
            long records = Math.min(U.getAndSetLong(null, CURSOR, CLOSED), capacity);
            try {
                try {
                    GcsimDump.write(records);
                    ask(FINISHED, !full ? EXITED : atLimit ? REACHED_LIMIT : FILLED_MEMORY, new byte[0]);
                } catch (IOException | RuntimeException | Error e) {
                    fail(e);
                }
            } catch (IOException e) {
                // There is no one left to tell.
            } finally {
                recording = false;
            }
        }
    }
}
