package dev.holdfast.host.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the lines that another process adds to a file. */
public final class LogTail {
    private static final int CHUNK_BYTES = 1 << 16;

    private final Path file;
    private long position;

    public LogTail(Path file) {
        this.file = file;
    }

    /** Some of the whole lines that have not been read, or none if that is all. */
    public List<String> next() throws IOException {
        if (file.toFile().length() <= position) {
            return List.of();
        }
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(position);
            String chunk = new String(in.readNBytes(CHUNK_BYTES), ISO_8859_1);
            String whole = chunk.substring(0, chunk.lastIndexOf('\n') + 1);
            position += whole.length();
            return whole.lines().toList();
        }
    }

    /** Where a program that has ended says why. Empty if it wrote nothing. */
    public String lastLine() throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.max(0, Files.size(file) - CHUNK_BYTES));
            String tail = new String(in.readNBytes(CHUNK_BYTES), UTF_8).strip();
            return tail.substring(tail.lastIndexOf('\n') + 1);
        }
    }

    /** Empties a file that has grown too large, read or not. Its writer must have opened it for appending. */
    public void trim(long limitBytes) throws IOException {
        if (file.toFile().length() > limitBytes) {
            Files.write(file, new byte[0]);
            position = 0;
        }
    }
}
