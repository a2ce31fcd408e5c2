package system.kubernetes;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The programs that {@code scripts/kubernetes-tools} installs. A test that lacks one is skipped. */
final class Tools {
    private Tools() {}

    static String find(String program) {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
        Path path = Path.of(
                System.getenv().getOrDefault("HOLDFAST_KUBERNETES_TOOLS", cache + "/holdfast/kubernetes-tools"),
                "bin",
                program);
        assumeTrue(
                Files.isExecutable(path), path + " is missing. scripts/kubernetes-tools installs it, with micromamba.");
        return path.toString();
    }

    static Path inCheckout(String path) {
        return Path.of(System.getProperty("holdfast.root"), path).toAbsolutePath();
    }

    static List<String> words(Object... words) {
        return Stream.of(words)
                .flatMap(word -> word instanceof List<?> several ? several.stream() : Stream.of(word))
                .map(Object::toString)
                .toList();
    }

    /** The tests write JSON with single quotes. */
    static String json(String template, Object... values) {
        return template.replace('\'', '"').formatted(values);
    }
}
