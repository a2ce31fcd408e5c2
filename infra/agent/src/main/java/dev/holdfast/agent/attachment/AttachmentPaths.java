package dev.holdfast.agent.attachment;

import java.nio.file.Path;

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

    Path startingFrontend() {
        return sockets.resolve("frontend.new");
    }

    Path frontendMonitor() {
        return sockets.resolve("frontend.qmp");
    }
}
