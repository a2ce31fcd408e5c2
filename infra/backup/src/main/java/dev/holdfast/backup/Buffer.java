package dev.holdfast.backup;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** An object's bytes, in an array that is used again for the next. */
final class Buffer {
    /** No object is larger. The index of 64 TiB has 36 MiB before it is compressed. */
    static final int LIMIT = 40 << 20;

    private static final int STEP = 512 << 10;

    private byte[] array;
    private int length;

    Buffer() {
        this(new byte[0]);
    }

    Buffer(byte[] bytes) {
        array = bytes;
        length = bytes.length;
    }

    byte[] array() {
        return array;
    }

    int length() {
        return length;
    }

    /** Keeps the bytes that it has. */
    void resize(int bytes) {
        if (bytes > array.length) {
            array = Arrays.copyOf(array, bytes + Math.min(bytes, STEP));
        }
        length = bytes;
    }

    /** Returns false if the object is too large to be one of ours. */
    boolean fill(InputStream in, long bytes) throws IOException {
        if (bytes > LIMIT) {
            return false;
        }
        resize((int) bytes);
        // In steps, because the JDK passes each read through a native buffer of the same size.
        for (int at = 0; at < length; at += STEP) {
            int step = Math.min(STEP, length - at);
            if (in.readNBytes(array, at, step) < step) {
                throw new EOFException("It ended early");
            }
        }
        return true;
    }

    void writeTo(OutputStream out) throws IOException {
        for (int at = 0; at < length; at += STEP) {
            out.write(array, at, Math.min(STEP, length - at));
        }
    }

    byte[] copy() {
        return Arrays.copyOf(array, length);
    }
}
