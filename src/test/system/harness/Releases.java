package system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Real releases in a cluster's sandbox, each node with a directory of its own, and what their processes show. */
public record Releases(Cluster cluster) {
    /** The agents' flags. The path is relative to the sandbox, which they run in. */
    public static List<String> flags(NodeName node) {
        return List.of("--releases", "releases-" + node);
    }

    /** That of the packaged programs. */
    public Version builtIn() {
        return new Version(cluster.api().cluster().status().serverVersion());
    }

    public Version later(int minors, int patches) {
        return new Version(builtIn().major() + "." + (builtIn().minor() + minors) + "." + patches);
    }

    /** Makes the release as an operator would, and copies it to each of the nodes. */
    public void install(Version version, String... nodes) {
        Path made = cluster.sandbox().root().resolve("made-" + version);
        if (!Files.exists(made)) {
            cluster.sandbox()
                    .run(Sandbox.holdfast("agent", "make-release", made, "--as", version)
                            .toArray());
        }
        for (String node : nodes) {
            Path target = directory(node, version);
            // Under a name that the agent passes over, or it might report half a release.
            Path draft = target.resolveSibling("." + version);
            Unchecked.run(() -> Files.createDirectories(target.getParent()));
            cluster.sandbox().run("cp", "-a", made, draft);
            FileTree.delete(target);
            Unchecked.run(() -> Files.move(draft, target));
        }
    }

    public Path directory(String node, Version version) {
        return cluster.sandbox().root().resolve("releases-" + node).resolve(version.value());
    }

    /** Waits until the preflight has nothing against the version but volumes that are to be excepted. */
    public void awaitReported(Version version) {
        Await.until(
                "every node to report " + version,
                () -> cluster.api()
                        .cluster()
                        .preflight(new UpgradeRequest(version, null, null, null))
                        .problems(),
                problems ->
                        problems.stream().noneMatch(problem -> problem.code().startsWith("release-")));
    }

    /** Requires the node's agent, its one replica server and any engine to run from that release's files. */
    public void assertRuns(Node node, Version version) {
        Path release = directory(node.name().value(), version);
        boolean builtIn = version.equals(builtIn());
        Pid agent = Pid.in(node.directory().resolve("agent.pid")).orElseThrow();
        assertThat(node.storageProcesses())
                .as("%s's engines", node)
                .filteredOn(pid -> pid.program().equals("java"))
                .isEqualTo(node.engine().stream().toList());
        assertThat(Stream.concat(Stream.of(agent), node.engine().stream()))
                .as("%s's agent and engine", node)
                .allSatisfy(java -> assertThat(java.arguments())
                        .anyMatch(word -> builtIn
                                ? word.endsWith("infra/agent/target/holdfast-agent.jar")
                                : word.equals(
                                        release.resolve("holdfast-agent.jar").toString())));
        List<Pid> daemons = node.storageProcesses().stream()
                .filter(pid -> pid.program().startsWith("qemu-storage")
                        && pid.arguments().stream().noneMatch(word -> word.contains("/att-")))
                .toList();
        assertThat(daemons).as("%s's replica servers", node).containsExactly(node.replicaServer());

        assertThat(daemons)
                .extracting(Pid::executable)
                .as("%s's daemons", node)
                .allMatch(program ->
                        builtIn ? !program.startsWith(cluster.sandbox().root()) : program.startsWith(release));
    }
}
