package java.lang;

import static java.lang.GcsimHooks.U;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import jdk.internal.misc.Unsafe;

/** A buffered stream of 32-bit words in the machine's byte order. */
final class GcsimOutput {
    static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    private final FileOutputStream out;
    private final byte[] buffer = new byte[1 << 16];
    private int used;

    GcsimOutput(FileDescriptor fd) {
        out = new FileOutputStream(fd);
    }

    void word(int word) throws IOException {
        if (used > buffer.length - 4) {
            flush();
        }
        U.putInt(buffer, BYTES + used, word);
        used += 4;
    }

    /** Writes a length, and the bytes padded to whole words. */
    void bytes(byte[] bytes) throws IOException {
        word(bytes.length);
        memory(bytes, BYTES, (bytes.length + 3) & -4L);
    }

    void text(String text) throws IOException {
        bytes(text.getBytes("UTF-8"));
    }

    void memory(Object base, long offset, long length) throws IOException {
        for (int n; length > 0; offset += n, length -= n, used += n) {
            if (used == buffer.length) {
                flush();
            }
            n = (int) Math.min(length, buffer.length - used);
            U.copyMemory(base, offset, buffer, BYTES + used, n);
        }
    }

    void flush() throws IOException {
        out.write(buffer, 0, used);
        used = 0;
    }
}
