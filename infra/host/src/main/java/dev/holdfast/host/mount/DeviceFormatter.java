package dev.holdfast.host.mount;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gets a device ready to be mounted. It formats only one whose every byte is zero: no signature does not mean no data. */
final class DeviceFormatter {
    private static final int NO_SIGNATURE = 2;
    private static final int LEFT_UNCORRECTED = 4;
    private static final int READS_AS_ZERO = 2;
    private static final int XFS_MAGIC = 0x58465342;
    private static final int XFS_IN_PROGRESS_OFFSET = 126;
    private static final int CHUNK_BYTES = 1 << 16;
    private static final Pattern TYPE = Pattern.compile("^(?:PT)?TYPE=(.*)$", Pattern.MULTILINE);
    private static final Pattern EXTENT = Pattern.compile("^ *(\\d+) +(\\d+) +(\\d+)", Pattern.MULTILINE);

    private DeviceFormatter() {}

    /**
     * {@code mark} exists from just before {@code mkfs} until it has succeeded, so a format that was cut short is redone.
     * It never counts against a finished signature, which somebody may have put there since.
     */
    static FileSystemType prepare(LoopDevice loop, FrontendSocket frontend, MountOptions options, Path mark) {
        boolean cutShort = Files.exists(mark);
        Optional<String> signature = cutShort && isUnfinishedXfs(loop) ? Optional.empty() : signature(loop);
        if (signature.isPresent()) {
            try {
                Files.deleteIfExists(mark);
            } catch (IOException e) {
                throw new MountException("delete " + mark, e);
            }
            FileSystemType found = recognise(loop, signature.get(), options);
            check(loop, found, options);
            return found;
        } else if (!cutShort && !isBlank(loop, frontend)) {
            throw refused(
                    loop, "holds data but no file system, so it is not formatted. Use it as a raw device, or zero it.");
        }
        FileSystemType type = Objects.requireNonNullElse(options.type(), FileSystemType.EXT4);
        if (options.readOnly()) {
            throw refused(loop, "has no file system yet, and a read-only mount makes none. Mount it for writing once.");
        } else if (type.smallest().exceeds(loop.size())) {
            throw refused(loop, "is too small for " + type + ", which needs " + type.smallest() + ".");
        }
        List<String> command = type.formatting(loop.device());
        MountTools.require(command.get(0));
        try {
            Files.writeString(mark, "");
            MountTools.run(command.toArray());
            Files.delete(mark);
        } catch (IOException e) {
            throw new MountException("write " + mark, e);
        }
        return type;
    }

    private static Optional<String> signature(LoopDevice loop) {
        ProgramRunner.Result probe = MountTools.attempt("blkid", "--probe", "--output", "export", loop.device());
        if (probe.status() != 0 && probe.status() != NO_SIGNATURE) {
            throw MountTools.failure("blkid", probe);
        }
        return TYPE.matcher(probe.output()).results().findFirst().map(match -> match.group(1));
    }

    /** {@code mkfs.ext4} writes its signature last. {@code mkfs.xfs} writes it first, with a flag that it clears last. */
    private static boolean isUnfinishedXfs(LoopDevice loop) {
        try (RandomAccessFile device = new RandomAccessFile(loop.device().toFile(), "r")) {
            boolean xfs = device.readInt() == XFS_MAGIC;
            device.seek(XFS_IN_PROGRESS_OFFSET);
            return xfs && device.readByte() != 0;
        } catch (IOException e) {
            throw new MountException("read " + loop.source().name(), e);
        }
    }

    private static FileSystemType recognise(LoopDevice loop, String name, MountOptions options) {
        FileSystemType wanted = options.type();
        return FileSystemType.named(name)
                .filter(type -> wanted == null || wanted == type)
                .orElseThrow(() -> refused(
                        loop,
                        "holds " + Refusal.quote(name) + ", not " + (wanted == null ? "ext4 or xfs" : wanted)
                                + ", and is left as it is."));
    }

    /** XFS checks itself as it mounts. A file system that another mount namespace still has is joined as it is. */
    private static void check(LoopDevice loop, FileSystemType type, MountOptions options) {
        if (type == FileSystemType.EXT4 && !options.readOnly() && !loop.isClaimed()) {
            ProgramRunner.Result result = MountTools.attempt("e2fsck", "-p", loop.device());
            if (result.status() >= LEFT_UNCORRECTED) {
                throw MountTools.failure("e2fsck", result);
            }
        }
    }

    /** Reads only what the replicas do not know to be zero, so a new volume of any size takes no time. */
    private static boolean isBlank(LoopDevice loop, FrontendSocket frontend) {
        Matcher extent = EXTENT.matcher(MountTools.run("nbdinfo", "--map", frontend.uri()));
        long covered = 0;
        try (RandomAccessFile device = new RandomAccessFile(loop.device().toFile(), "r")) {
            while (extent.find()) {
                long length = Long.parseLong(extent.group(2));
                boolean zero = (Integer.parseInt(extent.group(3)) & READS_AS_ZERO) != 0;
                if (!zero && !isZero(device, Long.parseLong(extent.group(1)), length)) {
                    return false;
                }
                covered += length;
            }
            // The export that has the map may not have grown with the volume.
            return isZero(device, covered, loop.size().bytes() - covered);
        } catch (IOException e) {
            throw new MountException("read " + loop.source().name(), e);
        }
    }

    private static boolean isZero(RandomAccessFile device, long offset, long length) throws IOException {
        byte[] zeroes = new byte[CHUNK_BYTES];
        byte[] chunk = new byte[CHUNK_BYTES];
        device.seek(offset);
        for (long left = length; left > 0; left -= CHUNK_BYTES) {
            device.readFully(chunk, 0, (int) Math.min(left, CHUNK_BYTES));
            if (!Arrays.equals(chunk, zeroes)) {
                return false;
            }
        }
        return true;
    }

    private static MountException refused(LoopDevice loop, String why) {
        return MountException.Kind.NOT_READY.exception("Volume " + loop.source().name() + " " + why);
    }
}
