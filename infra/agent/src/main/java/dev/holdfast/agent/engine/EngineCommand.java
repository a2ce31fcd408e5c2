package dev.holdfast.agent.engine;

import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.process.JavaCommand;
import dev.holdfast.engine.EngineMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The engine's command line. The engine is in the agent's jar, and runs on the same Java. */
final class EngineCommand {
    /** More options for the engine's Java, separated by spaces. */
    private static final String OPTIONS = "HOLDFAST_ENGINE_JAVA_OPTS";

    /** The buffers are outside the heap, and the engine bounds them itself. Small chunks of them go back to the system sooner. */
    private static final List<String> FLAGS = List.of(
            "-Xms16m",
            "-Xmx512m",
            "-Xmn8m",
            "-Xss256k",
            "-XX:MaxDirectMemorySize=4g",
            "-XX:-UsePerfData",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-Dio.netty.allocator.maxOrder=8",
            "-Dio.netty.leakDetection.level=disabled",
            "-Dio.netty.machineId=00:00:00:00:00:00",
            "-Djdk.nio.maxCachedBufferSize=65536");

    private EngineCommand() {}

    static List<String> of(Path dataDirectory, Path sockets, String name) throws IOException {
        List<String> command = new ArrayList<>(JavaCommand.of("engine", FLAGS, OPTIONS));
        List<Path> classPath = Stream.of(System.getProperty("java.class.path").split(":"))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .toList();
        if (Daemon.LEAVES_CONTAINER && classPath.size() == 1) {
            // The other container has an image of its own, which may be of another release.
            classPath = List.of(Files.copy(
                    classPath.get(0), dataDirectory.resolve(name + ".jar"), StandardCopyOption.REPLACE_EXISTING));
        }
        command.addAll(List.of(
                "-cp",
                classPath.stream().map(Path::toString).collect(Collectors.joining(":")),
                EngineMain.class.getName(),
                EngineProcess.socket(sockets, name).toString(),
                EngineProcess.controlSocket(sockets, name).toString()));
        return command;
    }
}
