package dev.holdfast.cli.image;

import dev.holdfast.backup.Image;
import dev.holdfast.backup.QemuImage;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.FileErrors;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Turns a file into a sparse image of zeroes, for a backup to be read into. */
public final class EmptyImage {
    private EmptyImage() {}

    public static Image create(Context context, Path file, ImageFormat format, Size size) throws IOException {
        if (format == ImageFormat.RAW) {
            try (RandomAccessFile raw = new RandomAccessFile(file.toFile(), "rw")) {
                raw.setLength(size.bytes());
            } catch (IOException e) {
                throw Failure.failed("A raw image of " + size + " cannot be made there: " + FileErrors.cause(e)
                        + ". Try --format qcow2.");
            }
            return new Raw(FileChannel.open(file, StandardOpenOption.WRITE));
        }
        QemuImg.Ending ending = QemuImg.run(
                context,
                List.of("create", "-q", "-f", format.driver(), file.toString(), Long.toString(size.bytes())),
                line -> {});
        if (ending.status() != 0) {
            throw Failure.failed("The image cannot be made: " + ending.complaint());
        }
        return QemuImage.open(file);
    }

    private record Raw(FileChannel file) implements Image {
        @Override
        public void write(long offset, ByteBuffer bytes) throws IOException {
            for (long at = offset; bytes.hasRemaining(); ) {
                at += file.write(bytes, at);
            }
        }

        @Override
        public void read(long offset, ByteBuffer into) {
            throw new UnsupportedOperationException("An empty image is only written.");
        }

        @Override
        public void zero(long offset, long length) {
            throw new UnsupportedOperationException("An empty image is only written.");
        }

        @Override
        public void flush() throws IOException {
            file.force(true);
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
