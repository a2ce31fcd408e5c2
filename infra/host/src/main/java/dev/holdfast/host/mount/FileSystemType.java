package dev.holdfast.host.mount;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The file systems that Holdfast makes and mounts. */
public enum FileSystemType {
    // Neither discards first, since only a blank volume is formatted.
    EXT4(Size.mebibytes(2), "mkfs.ext4", "-q", "-F", "-m", "0", "-E", "nodiscard"),
    XFS(Size.mebibytes(300), "mkfs.xfs", "-q", "-f", "-K");

    private final long smallestBytes;
    private final String command;

    FileSystemType(Size smallest, String... command) {
        this.smallestBytes = smallest.bytes();
        this.command = String.join(" ", command);
    }

    public static FileSystemType parse(String text) {
        return named(text.strip())
                .orElseThrow(() -> RefusalCode.INVALID_VALUE.exception(
                        Refusal.quote(text) + " is not a file system that Holdfast mounts.", "Use ext4 or xfs."));
    }

    static Optional<FileSystemType> named(String text) {
        return Stream.of(values())
                .filter(type -> type.name().equalsIgnoreCase(text))
                .findFirst();
    }

    /** Below this, {@code mkfs} refuses, or leaves out the journal. */
    public Size smallest() {
        return new Size(smallestBytes);
    }

    List<String> formatting(Path device) {
        return Stream.concat(Stream.of(command.split(" ")), Stream.of(device.toString()))
                .toList();
    }

    @Override
    public String toString() {
        return TypeNames.spell(this);
    }
}
