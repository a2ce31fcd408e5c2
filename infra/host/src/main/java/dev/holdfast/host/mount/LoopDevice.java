package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A loop device over an attachment. {@code number} is its major and minor number. */
public record LoopDevice(String name, String number, boolean readOnly, MountSource source) {
    static final int SECTOR_BYTES = 512;

    private static final Path BLOCK_DEVICES = Path.of("/sys/block");

    private static final int WRITTEN_SECTORS = 6;
    private static final int REQUESTS_IN_FLIGHT = 8;

    /**
     * The ioctls are LOOP_GET_STATUS64 and LOOP_SET_STATUS64, since {@code losetup} cannot change a limit. An open device keeps its
     * file, so the check of that rules out one whose number has passed to another volume.
     */
    private static final String RAISE_LIMIT = """
            my ($name, $file, $limit) = @ARGV;
            open my $device, '<', "/dev/$name" or die "$!\\n";
            open my $backing, '<', "/sys/block/$name/loop/backing_file" or die "$!\\n";
            index(<$backing>, $file) >= 0 or die "The device is another volume's by now.\\n";
            my $status = "\\0" x 232;
            ioctl $device, 0x4C05, $status or die "$!\\n";
            exit if unpack('x32 Q', $status) >= $limit;
            substr $status, 32, 8, pack 'Q', $limit;
            ioctl $device, 0x4C04, $status or die "$!\\n";
            """;

    public static List<LoopDevice> all() {
        return Holders.names(BLOCK_DEVICES)
                .filter(name -> name.startsWith("loop"))
                .flatMap(name -> named(name).stream())
                .toList();
    }

    static List<LoopDevice> of(AttachmentId attachment) {
        return all().stream()
                .filter(loop -> loop.source().attachment().equals(attachment))
                .toList();
    }

    /** Empty if it is unused, or somebody else's. */
    static Optional<LoopDevice> named(String name) {
        try {
            Optional<MountSource> source = MountSource.ofFile(read(name, "loop/backing_file"));
            return source.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new LoopDevice(
                            name, read(name, "dev"), read(name, "ro").equals("1"), source.get()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public Path device() {
        return Path.of("/dev", name);
    }

    public Size size() {
        return new Size(figure("size", 0) * SECTOR_BYTES);
    }

    /** It may be in use meanwhile, and never shrinks. */
    void enlarge(Size wanted) {
        if (wanted.exceeds(size())) {
            ProgramRunner.Result result =
                    MountTools.attempt("perl", "-e", RAISE_LIMIT, name, source.fileName(), wanted.bytes());
            if (wanted.exceeds(size())) {
                throw MountException.Kind.FAILED.exception(
                        ("The device of " + source.name() + " has not grown to " + wanted + ". " + result.output())
                                .strip());
            }
        }
    }

    /** {@code _netdev} has systemd unmount it while the network and the storage processes are still up. */
    void mount(String type, String options, Path directory) {
        MountTools.run("mount", "-t", type, "-o", "_netdev," + options, device(), directory);
    }

    /** Returns only once what was written to the device is on the volume. */
    void flush() {
        MountTools.run("sync", device());
    }

    /** Whether a file system or another device sits on it, wherever that is mounted. Without the right to ask, one may. */
    boolean isClaimed() {
        return MountTools.attempt("perl", "-MFcntl", "-e", "sysopen F, $ARGV[0], O_RDONLY | O_EXCL or exit 1", device())
                        .status()
                != 0;
    }

    /** By requests that have completed. */
    long writtenBytes() {
        return figure("stat", WRITTEN_SECTORS) * SECTOR_BYTES;
    }

    boolean hasRequestsInFlight() {
        return figure("stat", REQUESTS_IN_FLIGHT) > 0;
    }

    private long figure(String attribute, int field) {
        try {
            return Long.parseLong(read(name, attribute).split(" +", -1)[field]);
        } catch (IOException e) {
            throw new MountException("read the " + attribute + " of " + device(), e);
        }
    }

    /** Whether the mount is a file system on this device. */
    boolean carries(Mount mount) {
        return mount.device().equals(number);
    }

    /** Whether the mount is that, or the device file itself. */
    boolean isUsedBy(Mount mount) {
        return carries(mount)
                || (mount.root().equals("/" + name) && mount.type().endsWith("tmpfs"));
    }

    private static String read(String name, String attribute) throws IOException {
        return Files.readString(BLOCK_DEVICES.resolve(name).resolve(attribute), ISO_8859_1)
                .strip();
    }
}
