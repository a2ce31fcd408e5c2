package dev.holdfast.host.mount;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes a file system fill its device, after an expansion or in a clone that is larger than its original. It grows only while
 * mounted, when the kernel journals each step, so a kill or a power cut meanwhile does no harm.
 */
final class FileSystemResizer {
    private static final int SUPERBLOCK_BYTES = 1024;

    /** {@code resize2fs} rounds down to a page, and XFS adds no group below 64 blocks. */
    private static final int LEAST_BLOCKS = 64;

    private static final int XFS_BLOCK_SIZE = 4;
    private static final int XFS_BLOCKS = 8;

    private static final int EXT4_START = 1024;
    private static final int EXT4_BLOCKS = 0x04;
    private static final int EXT4_FIRST_BLOCK = 0x14;
    private static final int EXT4_BLOCK_SHIFT = 0x18;
    private static final int EXT4_GROUP_BLOCKS = 0x20;
    private static final int EXT4_GROUP_INODES = 0x28;
    private static final int EXT4_INODE_SIZE = 0x58;
    private static final int EXT4_RESERVED_DESCRIPTOR_BLOCKS = 0xce;
    private static final int EXT4_BLOCKS_HIGH = 0x150;
    private static final int EXT4_DESCRIPTOR_BYTES = 64;

    private FileSystemResizer() {}

    /** Returns why the file system on the device has room that it has not taken. It stays mounted either way. */
    static Optional<String> grow(LoopDevice loop) {
        return grow(loop, Mount.all().stream().filter(loop::carries).toList(), List.of());
    }

    /** {@code entry} runs a command in the mount namespace that has the {@code mounts}. */
    static Optional<String> grow(LoopDevice loop, List<Mount> mounts, List<String> entry) {
        if (mounts.isEmpty()) {
            return Optional.empty();
        }
        FileSystemType type = FileSystemType.parse(mounts.get(0).type());
        String subject = "The file system of " + loop.source().name();
        Optional<Mount> writable =
                mounts.stream().filter(mount -> !mount.readOnly()).findFirst();
        try {
            if (!hasRoom(loop, type)) {
                return Optional.empty();
            } else if (writable.isEmpty()) {
                return Optional.of(subject + " grows when it is next mounted for writing.");
            }
            Stream<String> command =
                    switch (type) {
                        case XFS ->
                            Stream.of("xfs_growfs", "-d", writable.get().point().toString());
                        case EXT4 -> Stream.of("resize2fs", loop.device().toString());
                    };
            MountTools.run(Stream.concat(entry.stream(), command).toArray());
            return Optional.empty();
        } catch (MountException e) {
            String cause = String.valueOf(e.getMessage());
            return Optional.of(subject + " is mounted and usable, but has not grown to " + loop.size() + ". "
                    + (cause.contains("Permission denied to resize")
                            ? "The kernel grows ext4 only for a process with CAP_SYS_RESOURCE, and only if it has no errors."
                            : cause));
        }
    }

    /** A mounted XFS writes its superblock late, so may seem to have room that it has taken. Growing it again does nothing. */
    private static boolean hasRoom(LoopDevice loop, FileSystemType type) {
        try {
            return hasRoom(loop.device(), loop.size(), type);
        } catch (IOException e) {
            throw new MountException("read " + loop.source().name(), e);
        }
    }

    static boolean hasRoom(Path device, Size size, FileSystemType type) throws IOException {
        byte[] superblock = new byte[SUPERBLOCK_BYTES];
        try (RandomAccessFile file = new RandomAccessFile(device.toFile(), "r")) {
            file.seek(type == FileSystemType.EXT4 ? EXT4_START : 0);
            file.readFully(superblock);
        }
        ByteBuffer fields = ByteBuffer.wrap(superblock);
        return switch (type) {
            case XFS -> size.bytes() / fields.getInt(XFS_BLOCK_SIZE) - fields.getLong(XFS_BLOCKS) >= LEAST_BLOCKS;
            case EXT4 -> ext4HasRoom(fields.order(ByteOrder.LITTLE_ENDIAN), size);
        };
    }

    /** ext4 leaves out a last group that its own tables would fill. Taking that for room would mean an attempt at every mount. */
    private static boolean ext4HasRoom(ByteBuffer fields, Size size) {
        long blockBytes = 1024L << fields.getInt(EXT4_BLOCK_SHIFT);
        long blocks = Integer.toUnsignedLong(fields.getInt(EXT4_BLOCKS))
                | ((long) fields.getInt(EXT4_BLOCKS_HIGH) << Integer.SIZE);
        long groupBlocks = fields.getInt(EXT4_GROUP_BLOCKS);
        long tables = 0;
        if ((blocks - fields.getInt(EXT4_FIRST_BLOCK)) % groupBlocks == 0) {
            long inodeBytes = (long) fields.getInt(EXT4_GROUP_INODES) * fields.getChar(EXT4_INODE_SIZE);
            long descriptorBytes = blocks / groupBlocks * EXT4_DESCRIPTOR_BYTES;
            tables = (inodeBytes + descriptorBytes) / blockBytes + fields.getChar(EXT4_RESERVED_DESCRIPTOR_BLOCKS);
        }
        return size.bytes() / blockBytes - blocks >= tables + LEAST_BLOCKS;
    }
}
