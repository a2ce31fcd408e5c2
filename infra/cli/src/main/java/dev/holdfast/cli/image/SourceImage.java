package dev.holdfast.cli.image;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.FileErrors;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A file or block device that has been found fit to import. QEMU is always told its format, and so never guesses. */
public record SourceImage(Path path, boolean device, ImageFormat format, Size size) {
    static final String CUT_SHORT = "is cut short: it refers to bytes beyond its end. Copy or download it again.";
    static final String REPAIR = "Get it again, or try 'qemu-img check -r all' on a copy.";

    private static final int SECTOR_BYTES = 512;
    private static final int TYPE_BITS = 0170000;
    private static final int BLOCK_DEVICE = 0060000;
    /** The status of {@code qemu-img check} for clusters that only waste space. */
    private static final int ONLY_LEAKS = 3;

    public static SourceImage inspect(Context context, Path given, @Nullable ImageFormat stated) {
        try {
            Path path = given.toRealPath();
            boolean device = ((int) Files.getAttribute(path, "unix:mode") & TYPE_BITS) == BLOCK_DEVICE;
            if (!device && !Files.isRegularFile(path)) {
                throw unfit(given, "is neither a file nor a block device. Name a raw or qcow2 image.");
            }
            try (FileChannel file = FileChannel.open(path)) {
                long bytes = file.size();
                if (bytes == 0) {
                    throw unfit(given, "is empty.");
                }
                byte[] head = sector(file, 0);
                byte[] tail = sector(file, Math.max(0, bytes - SECTOR_BYTES));
                ImageFormat format = requireNonNullElseGet(stated, () -> recognise(given, device, head, tail));
                SourceImage image = new SourceImage(path, device, format, new Size(bytes));
                if (format == ImageFormat.QCOW2) {
                    image.checkQcow2(context, file, head);
                } else if (bytes % SECTOR_BYTES != 0) {
                    context.terminal()
                            .note(given
                                    + " does not end on a sector, as a whole disk would. It is filled up with zeros.");
                }
                return new SourceImage(path, device, format, image.virtualSize(context));
            }
        } catch (IOException e) {
            throw unfit(given, "cannot be read: " + FileErrors.cause(e) + ".");
        }
    }

    /** The image as {@code qemu-img} is to open it. In JSON no character of a file's name has a meaning. */
    public String spec() {
        Map<String, @Nullable Object> options = new TreeMap<>();
        options.put("driver", format.driver());
        options.put("file", Map.of("driver", device ? "host_device" : "file", "filename", path.toString()));
        if (format == ImageFormat.QCOW2) {
            options.put("backing", null);
        }
        return "json:" + Json.text(options);
    }

    /** A raw disk holds whatever its user wrote, a qcow2 header included. So where name and content disagree, the user has to say. */
    private static ImageFormat recognise(Path file, boolean device, byte[] head, byte[] tail) {
        Optional<ImageFormat> named = device ? Optional.of(ImageFormat.RAW) : ImageFormat.ofName(file);
        if (Qcow2Header.begins(head)) {
            if (named.equals(Optional.of(ImageFormat.RAW))) {
                throw unfit(
                        file,
                        "would be taken as raw, but begins as a qcow2 image does. Say which it is, with --format raw or --format qcow2.");
            }
            return ImageFormat.QCOW2;
        } else if (!device) {
            FileSignatures.find(head, tail).ifPresent(found -> {
                throw unfit(
                        file,
                        "is " + found.what() + ", and only raw and qcow2 images are imported. " + found.remedy()
                                + ", or give --format raw to take its bytes as they are.");
            });
        }
        return named.orElse(ImageFormat.RAW);
    }

    /** Here {@code size} is still that of the file. */
    private void checkQcow2(Context context, FileChannel file, byte[] head) throws IOException {
        Qcow2Header.objection(head, size.bytes()).ifPresent(objection -> {
            throw unfit(path, objection);
        });
        // A check overlooks an end that is missing by less than a cluster, and QEMU would read zeros there.
        AtomicLong furthest = new AtomicLong();
        require(QemuImg.run(
                context,
                List.of("map", "--output=json", spec()),
                line -> Extent.onLine(line)
                        .ifPresent(data -> furthest.accumulateAndGet(data.offset() + data.length(), Math::max))));
        if (furthest.get() > size.bytes() || Qcow2Tables.reachBeyondEnd(file, head)) {
            throw unfit(path, CUT_SHORT);
        }
        QemuImg.Ending check = QemuImg.run(context, List.of("check", "-q", spec()), line -> {});
        if (check.status() != 0 && check.status() != ONLY_LEAKS) {
            throw unfit(path, "is damaged: " + check.complaint() + " " + REPAIR);
        }
    }

    /** This also finds out whether a running QEMU is writing to the image. */
    private Size virtualSize(Context context) {
        StringBuilder answer = new StringBuilder();
        require(QemuImg.run(context, List.of("info", "--output=json", spec()), answer::append));
        JsonNode info = Json.read(answer.toString(), JsonNode.class);
        return new Size(info.required("virtual-size").asLong());
    }

    private void require(QemuImg.Ending ending) {
        if (ending.status() != 0) {
            throw unfit(
                    path,
                    "is damaged or in use: " + ending.complaint().replace("Could not open '" + spec() + "': ", ""));
        }
    }

    private static byte[] sector(FileChannel file, long offset) throws IOException {
        return Channels.newInputStream(file.position(offset)).readNBytes(SECTOR_BYTES);
    }

    private static Failure unfit(Path file, String why) {
        return Failure.badInput(file + " " + why);
    }
}
