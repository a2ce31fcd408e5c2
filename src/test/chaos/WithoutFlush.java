package chaos;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import javax.tools.ToolProvider;
import system.harness.FileTree;

/**
 * Shows that a chaos run can fail. A flush is cut out of a scratch copy of its source, which is compiled into a scratch copy of the
 * agent's jar. The product has no switch for it.
 */
public enum WithoutFlush {
    /** The engine sends NBD_CMD_CACHE in its place, which a replica server answers without storing anything. */
    ENGINE(
            "infra/engine/src/main/java/dev/holdfast/engine/nbd/ReplicaChannel.java",
            "case FLUSH -> CMD_FLUSH;",
            "case FLUSH -> 5;"),
    /** The replica server writes everything to the kernel, but never syncs it. Only a power cut shows that. */
    REPLICA_SERVER(
            "infra/agent/src/main/java/dev/holdfast/agent/replica/LayerChain.java",
            "Map.of(\"driver\", \"file\",",
            "Map.of(\"cache\", Map.of(\"no-flush\", true), \"driver\", \"file\",");

    private static final String JAR = "infra/agent/target/holdfast-agent.jar";

    private final String file;
    private final String text;
    private final String replacement;

    WithoutFlush(String file, String text, String replacement) {
        this.file = file;
        this.text = text;
        this.replacement = replacement;
    }

    /** Fills {@code scratch} with a checkout whose agent and engine lack the flush, and returns its launcher. */
    Path build(Path scratch) throws IOException {
        Path root = Path.of(System.getProperty("holdfast.root")).toAbsolutePath();
        String source = Files.readString(root.resolve(file));
        if (!source.contains(text)) {
            throw new IllegalStateException(file + " no longer has: " + text);
        }
        Path copy = Files.writeString(scratch.resolve(Path.of(file).getFileName()), source.replace(text, replacement));
        Path classes = scratch.resolve("classes");
        List<String> arguments = List.of(
                "-proc:none",
                "-nowarn",
                "-d",
                classes.toString(),
                "-cp",
                System.getProperty("java.class.path"),
                copy.toString());
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException(file + " does not compile without its flush.");
        }
        Files.createDirectories(scratch.resolve(JAR).getParent());
        try (FileSystem jar = FileSystems.newFileSystem(Files.copy(root.resolve(JAR), scratch.resolve(JAR)))) {
            for (Path compiled :
                    FileTree.deepestFirst(classes).filter(Files::isRegularFile).toList()) {
                Files.copy(
                        compiled,
                        jar.getPath(classes.relativize(compiled).toString()),
                        StandardCopyOption.REPLACE_EXISTING);
            }
        }
        for (String unchanged : List.of("scripts", "infra/server")) {
            Files.createSymbolicLink(scratch.resolve(unchanged), root.resolve(unchanged));
        }
        return Files.copy(root.resolve("holdfast"), scratch.resolve("holdfast"), StandardCopyOption.COPY_ATTRIBUTES);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
