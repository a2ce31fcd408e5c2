package dev.holdfast.host.mount;

import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import java.util.stream.Stream;

/** How full a file system is. What is reserved counts as neither used nor available. */
public record FileSystemUsage(Size total, Size used, Size available, long inodes, long freeInodes) {
    public static FileSystemUsage of(Path mountPoint) {
        long[] figures = Stream.of(MountTools.run("stat", "-f", "-c", "%S %b %f %a %c %d", "--", mountPoint)
                        .strip()
                        .split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        long block = figures[0];
        return new FileSystemUsage(
                new Size(block * figures[1]),
                new Size(block * (figures[1] - figures[2])),
                new Size(block * figures[3]),
                figures[4],
                figures[5]);
    }
}
