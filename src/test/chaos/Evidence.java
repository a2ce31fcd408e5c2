package chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import system.harness.FileTree;
import system.harness.Sandbox;
import system.harness.Unchecked;

/** Saves what it takes to explain a run, since the cluster's directory goes with the cluster. */
record Evidence(Path directory) {
    void write(String name, List<String> lines) {
        Unchecked.run(() -> Files.write(directory.resolve(name), lines));
    }

    void writeJson(String name, List<?> values) {
        write(
                name,
                values.stream()
                        .map(value -> new String(Json.write(value), UTF_8))
                        .toList());
    }

    void copyLogs(Sandbox sandbox) {
        FileTree.deepestFirst(sandbox.root())
                .map(sandbox.root()::relativize)
                .filter(path -> !path.startsWith("server/kafka"))
                .filter(path -> path.toString().endsWith(".log") || path.endsWith("attachment.json"))
                .forEach(path -> Unchecked.run(() -> {
                    Files.createDirectories(directory.resolve(path).getParent());
                    Files.writeString(
                            directory.resolve(path),
                            FileTree.text(sandbox.root().resolve(path)));
                }));
    }
}
