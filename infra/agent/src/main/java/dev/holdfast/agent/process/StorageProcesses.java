package dev.holdfast.agent.process;

import dev.holdfast.agent.support.Log;
import dev.holdfast.engine.EngineMain;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * Tells which storage processes are those of one data directory, for when its records cannot: they may be lost, restored
 * from a backup, or copied from the directory of another agent. Each process works in the directory, and has a socket of
 * it among its arguments.
 */
public record StorageProcesses(Path dataDirectory, Path sockets) {
    /** Of a storage daemon, of the engine, and of the nbdkit that 0.3.0 put in front of each frontend. */
    private static final List<String> SIGNS =
            List.of("\0socket,id=qmp,", "\0" + EngineMain.class.getName() + "\0", "\0--filter=retry-request\0");

    /** Whether it runs for another directory, of which this one is a copy. */
    public boolean isForeign(ProcessId process, Path workingDirectory) {
        try {
            return process.alive()
                    && !process.commandLine().contains(sockets + "/")
                    && !Files.isSameFile(process.proc().resolve("cwd"), workingDirectory);
        } catch (IOException e) {
            return false;
        }
    }

    /**
     * Ends those that have a socket whose name starts with {@code prefix}, and that no record names. One that went on
     * unknown would serve an export that no order could withdraw.
     */
    public void endUnknown(String prefix, Set<ProcessId> known) throws IOException {
        List<ProcessId> unknown = ProcessHandle.allProcesses()
                .flatMap(handle -> ProcessId.of(handle.pid()).stream())
                .filter(process -> !known.contains(process) && isOwn(process, sockets.resolve(prefix)))
                .toList();
        for (ProcessId process : unknown) {
            Log.info("Ending the storage process " + process.pid() + " of this node, whose record is lost.");
            process.kill();
        }
    }

    /** In another mount namespace, the same path may be another node's directory. */
    private boolean isOwn(ProcessId process, Path socket) {
        try {
            String arguments = process.commandLine();
            if (!arguments.contains(socket.toString()) || SIGNS.stream().noneMatch(arguments::contains)) {
                return false;
            }
            return Files.isSameFile(Path.of(process.proc().resolve("root") + dataDirectory.toString()), dataDirectory);
        } catch (IOException e) {
            return false;
        }
    }
}
