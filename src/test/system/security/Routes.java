package system.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import system.harness.FileTree;
import system.harness.Unchecked;

/** The routes that the server's classes declare, and the role that docs/reference/api.md gives each. */
final class Routes {
    private static final Path ROOT = Path.of(System.getProperty("holdfast.root"));
    private static final Pattern ROW = Pattern.compile("\\| `(\\w+)` \\| (`[A-Z]+ /[^|]*)\\|.*");
    private static final Pattern ENTRY = Pattern.compile("`([A-Z]+ /[^`]*)`");

    private Routes() {}

    /** Each as {@code METHOD /path}, also those that the OpenAPI document leaves out. */
    static List<String> declared() throws IOException {
        Path classes = ROOT.resolve("infra/server/target/classes");
        URL[] libraries = Stream.concat(
                        Stream.of(classes),
                        FileTree.deepestFirst(ROOT.resolve("infra/server/target/quarkus-app/lib"))
                                .filter(Files::isRegularFile))
                .map(path -> Unchecked.get(() -> path.toUri().toURL()))
                .toArray(URL[]::new);
        try (URLClassLoader server = new URLClassLoader(libraries, ClassLoader.getPlatformClassLoader())) {
            Method pathOf = Unchecked.get(() ->
                    server.loadClass("dev.holdfast.server.http.auth.RouteRoles").getMethod("pathOf", Method.class));
            return FileTree.deepestFirst(classes)
                    .filter(file -> file.toString().endsWith(".class"))
                    .filter(file -> new String(Unchecked.get(() -> Files.readAllBytes(file)), ISO_8859_1)
                            .contains("Ljakarta/ws/rs/Path;"))
                    .map(file -> classes.relativize(file)
                            .toString()
                            .replace('/', '.')
                            .replaceFirst("\\.class$", ""))
                    .flatMap(name -> Stream.of(
                            Unchecked.get(() -> server.loadClass(name)).getDeclaredMethods()))
                    .flatMap(method -> spell(method, pathOf))
                    .sorted()
                    .toList();
        }
    }

    static Map<String, String> documentedRoles() {
        Map<String, String> roles = new TreeMap<>();
        FileTree.text(ROOT.resolve("docs/reference/api.md"))
                .lines()
                .map(ROW::matcher)
                .filter(Matcher::matches)
                .forEach(row -> ENTRY.matcher(row.group(2))
                        .results()
                        .forEach(entry -> roles.put(entry.group(1), row.group(1))));
        return roles;
    }

    private static Stream<String> spell(Method method, Method pathOf) {
        return Stream.of(method.getAnnotations())
                .map(annotation -> annotation.annotationType().getName())
                .filter(name -> name.matches("jakarta\\.ws\\.rs\\.[A-Z]+"))
                .map(name -> name.replaceFirst(".*\\.", "") + " "
                        + Unchecked.get(() -> pathOf.invoke(null, method))
                                .toString()
                                .replaceFirst("/$", ""));
    }
}
