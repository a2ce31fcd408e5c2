package dev.holdfast.server.http.console;

import dev.holdfast.host.file.Sha256;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the console's files from the class path. They hold no data, so they need no token. */
final class ConsoleFiles {
    private static final String ROOT = "/console/";
    private static final Pattern FILE = Pattern.compile("(?:[a-z-]+/)?[a-z-]+\\.([a-z]+)");
    private static final Map<String, String> TYPES = Map.of(
            "html",
            "text/html; charset=utf-8",
            "js",
            "text/javascript; charset=utf-8",
            "css",
            "text/css; charset=utf-8",
            "svg",
            "image/svg+xml");

    /** With Trusted Types and no policy, the browser refuses to parse any string as markup or code. */
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

    private record Asset(Buffer bytes, String type, String tag) {}

    private final Map<String, Asset> loaded = new ConcurrentHashMap<>();

    void register(@Observes Router router) {
        router.getWithRegex("/(console)?").method(HttpMethod.HEAD).handler(context -> context.redirect(ROOT));
        router.get(ROOT + "*").method(HttpMethod.HEAD).handler(this::serve);
    }

    private void serve(RoutingContext context) {
        String name = context.request().path().replaceFirst("^/console/?", "");
        Asset asset = loaded.computeIfAbsent(name.isEmpty() ? "index.html" : name, ConsoleFiles::load);
        if (asset == null) {
            context.next();
            return;
        }
        HttpServerResponse response = context.response()
                .putHeader("Content-Security-Policy", POLICY)
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Referrer-Policy", "no-referrer")
                .putHeader("Cross-Origin-Opener-Policy", "same-origin")
                .putHeader("Cache-Control", "no-cache")
                .putHeader("ETag", asset.tag());
        if (asset.tag().equals(context.request().getHeader("If-None-Match"))) {
            response.setStatusCode(304).end();
        } else {
            response.putHeader("Content-Type", asset.type()).end(asset.bytes());
        }
    }

    private static @Nullable Asset load(String name) {
        Matcher file = FILE.matcher(name);
        String type = file.matches() ? TYPES.get(file.group(1)) : null;
        if (type == null) {
            return null;
        }
        try (InputStream in = open(name.equals("lib/preact.js") ? preact() : "console/" + name)) {
            if (in == null) {
                return null;
            }
            byte[] bytes = in.readAllBytes();
            return new Asset(Buffer.buffer(bytes), type, '"' + Sha256.hex(bytes).substring(0, 24) + '"');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A WebJar keeps its files under its version. */
    private static String preact() throws IOException {
        Properties jar = new Properties();
        try (InputStream in = Objects.requireNonNull(open("META-INF/maven/org.webjars.npm/preact/pom.properties"))) {
            jar.load(in);
        }
        return "META-INF/resources/webjars/preact/" + jar.getProperty("version") + "/dist/preact.module.js";
    }

    private static @Nullable InputStream open(String resource) {
        return ConsoleFiles.class.getClassLoader().getResourceAsStream(resource);
    }
}
