package dev.holdfast.api.mount;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes a file system fill its device, after an expansion or in a clone that is larger than its original. XFS grows only while
 * mounted. ext4 grows before it is, which needs no right beyond that to mount.
 */
final class Growth {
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

    private Growth() {}

    static void beforeMount(Loop loop, FileSystemType type) {
        if (type == FileSystemType.EXT4 && hasRoom(loop, type)) {
            Programs.require("resize2fs");
            // resize2fs insists on a full check since the last mount.
            Formatter.checkExt4(loop, "-fp");
            Programs.run("resize2fs", loop.device());
        }
    }

    static void afterMount(Loop loop, Path directory, FileSystemType type) {
        if (type == FileSystemType.XFS && hasRoom(loop, type)) {
            Programs.run("xfs_growfs", "-d", directory);
        }
    }

    /** Of all the mounts of one file system. One that has room and cannot take it now is refused. */
    static void whileMounted(Loop loop, List<Mount> mounts) {
        FileSystemType type = FileSystemType.parse(mounts.get(0).type());
        if (!hasRoom(loop, type)) {
            return;
        }
        Mount writable = mounts.stream()
                .filter(mount -> type == FileSystemType.XFS && !mount.readOnly())
                .findFirst()
                .orElseThrow(() -> new MountException(
                        MountException.Kind.NOT_READY,
                        "The file system of " + loop.source().name() + " grows when it is next mounted for writing."));
        afterMount(loop, writable.point(), type);
    }

    /** A mounted XFS writes its superblock late, so may seem to have room that it has taken. Growing it again does nothing. */
    private static boolean hasRoom(Loop loop, FileSystemType type) {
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

    /** ext4 leaves out a last group that its own tables would fill. Taking that for room would mean a full check at every mount. */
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
