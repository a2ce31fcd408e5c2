package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The command lines of a local cluster's programs. */
record ClusterPrograms(Context context, DataDirectory directory, Ports ports, ClusterSize size) {
    private static final int REPLENISH_AFTER_SECONDS = 10;

    ChildProgram server() {
        return program(
                "server",
                List.of(
                        "server",
                        "--data-dir=" + directory.root(),
                        "--port=" + ports.http(),
                        "--kafka-port=" + ports.kafka(),
                        "--expect-nodes=" + size.nodeNames(directory).size(),
                        "--replenish-after-seconds=" + REPLENISH_AFTER_SECONDS,
                        "--kafka-partitions=1",
                        parent()));
    }

    List<ChildProgram> agents() {
        return size.nodeNames(directory).stream().map(this::agent).toList();
    }

    /** None if no agent has got as far as making its directory. */
    Optional<ChildProgram> stopStorage() {
        List<String> nodes = size.nodeNames(directory).stream()
                .map(directory::node)
                .filter(Files::isDirectory)
                .map(Path::toString)
                .toList();
        List<String> arguments = Stream.concat(Stream.of("agent", "stop-storage"), nodes.stream())
                .toList();
        return nodes.isEmpty() ? Optional.empty() : Optional.of(program("stop-storage", arguments));
    }

    private ChildProgram agent(NodeName node) {
        List<String> arguments = new ArrayList<>(List.of(
                "agent",
                "--name=" + node,
                "--data-dir=" + directory.node(node),
                "--server=" + Ports.url(ports.http()),
                "--join-file=" + directory.joinToken(),
                "--capacity=" + size.nodeCapacity().bytes(),
                parent()));
        if (size.releases() != null) {
            arguments.add("--releases=" + size.releases());
            StateFiles.read(directory.firstRelease(node), Version.class)
                    .ifPresent(version -> arguments.add("--release=" + version));
        }
        return program(node.value(), arguments);
    }

    /** A flag and its value go as two words, the form that every argument parser takes. */
    private ChildProgram program(String name, List<String> arguments) {
        List<String> words = arguments.stream()
                .flatMap(word -> word.startsWith("--") ? Stream.of(word.split("=", 2)) : Stream.of(word))
                .toList();
        return new ChildProgram(context, directory, name, words);
    }

    private static String parent() {
        return "--parent-pid=" + ProcessHandle.current().pid();
    }
}
