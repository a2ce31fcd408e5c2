package dev.holdfast.server.http.auth;

import dev.holdfast.server.runtime.auth.Role;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The least role that a route takes. It goes by the route's declaration, so no spelling of a URL changes it. */
public final class RouteRoles {
    private static final Pattern OF_VOLUMES = Pattern.compile("/v1/(volumes|snapshots)(/.*)?");
    private static final Pattern OF_BYTES = Pattern.compile(".*/(export|data|content|image|download)s?(/.*)?");

    private static final Map<Method, Role> KNOWN = new ConcurrentHashMap<>();

    private RouteRoles() {}

    public static Role of(Method route) {
        return KNOWN.computeIfAbsent(route, RouteRoles::declared);
    }

    private static Role declared(Method route) {
        Allowed allowed = (route.isAnnotationPresent(Allowed.class) ? route : route.getDeclaringClass())
                .getAnnotation(Allowed.class);
        if (allowed != null) {
            return allowed.value();
        }
        String path = pathOf(route);
        boolean reads = route.isAnnotationPresent(GET.class);
        if (OF_VOLUMES.matcher(path).matches()) {
            return reads && !givesBytes(route, path) ? Role.VIEWER : Role.OPERATOR;
        }
        return reads && path.startsWith("/v1/") ? Role.VIEWER : Role.ADMIN;
    }

    public static String pathOf(Method route) {
        return Stream.of(route.getDeclaringClass(), route)
                .flatMap(part -> Stream.ofNullable(part.getAnnotation(Path.class)))
                .map(Path::value)
                .collect(Collectors.joining("/", "/", ""))
                .replaceAll("/+", "/");
    }

    private static boolean givesBytes(Method route, String path) {
        Produces types = route.getAnnotation(Produces.class);
        return OF_BYTES.matcher(path).matches()
                || (types != null && !List.of(types.value()).equals(List.of(MediaType.APPLICATION_JSON)));
    }
}
