package system.kubernetes;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import system.harness.CondaTools;

/** The Kubernetes tests' programs, and their arguments. */
final class Tools {
    private Tools() {}

    static String find(String program) {
        return CondaTools.find(program);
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
