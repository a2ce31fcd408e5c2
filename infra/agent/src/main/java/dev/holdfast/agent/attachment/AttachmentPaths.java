package dev.holdfast.agent.attachment;

import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An attachment's files and sockets. Both directories are named by its ID, so that a frontend left from an earlier
 * attachment can never reach a later one's export.
 */
record AttachmentPaths(Path files, Path sockets) {
    Path record() {
        return files.resolve("attachment.json");
    }

    Path frontendLog() {
        return files.resolve("frontend.log");
    }

    /** A link, by which the frontend finds whichever engine is current. */
    Path engine() {
        return sockets.resolve("engine.sock");
    }

    /** Where the frontend of that size listens. The socket in the URI is a second name for the newest frontend's. */
    Path frontendSocket(Size size) {
        return sockets.resolve(nameOf(size) + ".nbd");
    }

    /** Without a size, that of a frontend of 0.3.0. */
    Path frontendMonitor(@Nullable Size size) {
        return sockets.resolve((size == null ? "frontend" : nameOf(size)) + ".qmp");
    }

    /** At most eight characters, since a socket's path has little room. */
    private static String nameOf(Size size) {
        return Long.toString(size.bytes() / 512, Character.MAX_RADIX);
    }
}
