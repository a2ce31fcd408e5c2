package dev.holdfast.agent.rig;

import dev.holdfast.commands.value.Size;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A stand-in server and real agents. Closing it ends every process that they started. */
public final class Rig implements Closeable {
    public final StandInServer server = new StandInServer();

    private final Path root;
    private final List<Node> nodes = new ArrayList<>();

    public Rig(Path root) throws IOException {
        this.root = root;
    }

    /** Starts it, without waiting. */
    public Node add(String name, String directory, String... options) throws IOException {
        Node node = new Node(server, name, root.resolve(directory), List.of(options));
        nodes.add(node);
        return node.start();
    }

    public Node add(String name) throws IOException {
        return add(name, name, "--join=" + StandInServer.JOIN_TOKEN);
    }

    public Volume volume(int mebibytes, Node... holders) {
        nodes.forEach(Node::awaitReady);
        Volume volume = new Volume(server, Size.mebibytes(mebibytes));
        for (Node holder : holders) {
            volume.members.add(volume.create(holder));
        }
        return volume;
    }

    public Programs.Exit stopStorage() {
        nodes.forEach(Node::terminate);
        List<String> command = Programs.agent("stop-storage");
        nodes.forEach(node -> command.add(node.directory.toString()));
        return Programs.run(new ProcessBuilder(command));
    }

    @Override
    public void close() throws IOException {
        for (Node node : nodes) {
            node.destroy();
        }
        server.close();
    }
}
