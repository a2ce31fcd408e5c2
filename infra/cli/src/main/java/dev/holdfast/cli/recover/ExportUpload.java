package dev.holdfast.cli.recover;

import dev.holdfast.api.recovery.ExportPart;
import dev.holdfast.backup.controlplane.StoredLog;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.host.file.FileErrors;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.GZIPOutputStream;

/** Sends an export to the server, compressed, in parts that fit a request. Sending a part again is safe. */
final class ExportUpload extends OutputStream {
    private static final byte[] GZIP = {0x1f, (byte) 0x8b};

    private final Connection connection;
    private long offset;

    ExportUpload(Connection connection) {
        this.connection = connection;
    }

    void send(Path file) {
        try (PushbackInputStream in = new PushbackInputStream(Files.newInputStream(file), GZIP.length)) {
            byte[] first = in.readNBytes(GZIP.length);
            in.unread(first);
            OutputStream parts = new BufferedOutputStream(this, ExportPart.MAX_BYTES);
            try (OutputStream out = Arrays.equals(first, GZIP) ? parts : new GZIPOutputStream(parts)) {
                in.transferTo(out);
            }
        } catch (IOException e) {
            throw Failure.badInput("Cannot read " + file + ": " + FileErrors.cause(e) + ".");
        }
    }

    void send(StoredLog log) throws IOException {
        try (OutputStream out = new GZIPOutputStream(new BufferedOutputStream(this, ExportPart.MAX_BYTES))) {
            log.export(out);
        }
    }

    @Override
    public void write(int oneByte) {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        for (int at = start; at < start + length; at += ExportPart.MAX_BYTES) {
            byte[] slice = Arrays.copyOfRange(bytes, at, Math.min(start + length, at + ExportPart.MAX_BYTES));
            ExportPart part = new ExportPart(offset, Base64.getEncoder().encodeToString(slice));
            offset = connection.call(client -> client.sendExport(part)).bytes();
        }
    }
}
