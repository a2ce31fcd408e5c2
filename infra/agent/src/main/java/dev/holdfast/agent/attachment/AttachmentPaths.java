package dev.holdfast.agent.attachment;

import dev.holdfast.commands.value.Epoch;
import java.nio.file.Path;
import java.util.List;

/**
 * An attachment's files and sockets. Both directories are named by its ID, so that a frontend left from an earlier
 * attachment can never reach a later one's engine.
 */
record AttachmentPaths(Path files, Path sockets) {
    Path record() {
        return files.resolve("attachment.json");
    }

    Path log(String process) {
        return files.resolve(process + ".log");
    }

    /** QEMU's pipe device reads this name with {@code .in} added, and writes it with {@code .out}. */
    String eventsName(Epoch epoch) {
        return "e" + epoch + ".events";
    }

    Path eventsIn(Epoch epoch) {
        return files.resolve(eventsName(epoch) + ".in");
    }

    Path eventsOut(Epoch epoch) {
        return files.resolve(eventsName(epoch) + ".out");
    }

    /** Where the frontend finds whichever engine is current. */
    Path engine() {
        return sockets.resolve("engine.sock");
    }

    Path startingEngine(Epoch epoch) {
        return sockets.resolve("e" + epoch + ".sock");
    }

    Path engineMonitor(Epoch epoch) {
        return sockets.resolve("e" + epoch + ".qmp");
    }

    Path frontend() {
        return sockets.resolve("frontend.sock");
    }

    Path frontendMonitor() {
        return sockets.resolve("frontend.qmp");
    }

    Path gate() {
        return sockets.resolve("gate.sock");
    }

    Path startingGate() {
        return sockets.resolve("gate.new");
    }

    List<Path> ofEngine(Epoch epoch) {
        return List.of(eventsIn(epoch), startingEngine(epoch), engineMonitor(epoch));
    }
}
