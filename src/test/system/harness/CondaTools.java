package system.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** The programs that {@code scripts/conda-tools} installs. A test that lacks one is skipped. */
public final class CondaTools {
    private CondaTools() {}

    public static String find(String program) {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
        Path path = Path.of(
                System.getenv().getOrDefault("HOLDFAST_KUBERNETES_TOOLS", cache + "/holdfast/kubernetes-tools"),
                "bin",
                program);
        assumeTrue(Files.isExecutable(path), path + " is missing. scripts/conda-tools installs it, with micromamba.");
        return path.toString();
    }
}
