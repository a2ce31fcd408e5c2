package dev.holdfast.server.http.filter;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.IfNoneMatch;
import dev.holdfast.server.http.common.Parameters;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jspecify.annotations.Nullable;

/** Refuses the parameters, headers and fields that the framework would silently drop: unknown, repeated and empty ones. */
final class ParameterChecks {
    private static final List<String> GUARDS = List.of("If-Match", IfNoneMatch.HEADER, "Idempotency-Key");

    /** What a route is declared to take. */
    private record Takes(List<String> query, boolean body) {
        static Takes of(Method route) {
            return new Takes(
                    Arrays.stream(route.getParameters())
                            .<AnnotatedElement>flatMap(parameter -> parameter.isAnnotationPresent(BeanParam.class)
                                    ? Arrays.stream(parameter.getType().getDeclaredFields())
                                    : Stream.of(parameter))
                            .map(element -> element.getAnnotation(QueryParam.class))
                            .filter(Objects::nonNull)
                            .map(QueryParam::value)
                            .toList(),
                    Arrays.stream(route.getParameters()).anyMatch(parameter -> parameter.getAnnotations().length == 0));
        }
    }

    private final Map<Method, Takes> routes = new ConcurrentHashMap<>();

    @ServerRequestFilter
    public void check(ContainerRequestContext request, ResourceInfo route) {
        Takes takes = routes.computeIfAbsent(route.getResourceMethod(), Takes::of);
        GUARDS.forEach(header -> checkGuard(header, request.getHeaders().get(header)));
        if (!request.getMethod().equals("GET")
                && request.getHeaderString(IfNoneMatch.HEADER) != null
                && !List.of(route.getResourceMethod().getParameterTypes()).contains(IfNoneMatch.class)) {
            throw RefusalCode.UNKNOWN_FIELD.exception(
                    "This route does not take " + IfNoneMatch.HEADER + ".",
                    "Send it only with the PUT of a volume or a snapshot.");
        }
        checkQuery(request.getUriInfo().getQueryParameters(), takes.query());
        if (!takes.body() && !request.getMethod().equals("GET") && request.hasEntity()) {
            Bodies.requireNoFields(request.getEntityStream());
        }
    }

    /** An unset variable in a script must not turn a guarded change into an unguarded one. */
    private static void checkGuard(String header, @Nullable List<String> values) {
        if (values != null && !values.isEmpty()) {
            requireOne(header, values);
            if (values.get(0).isBlank()) {
                throw Parameters.invalid(header, "", "Give it a value, or leave the header out.");
            }
        }
    }

    private static void checkQuery(Map<String, List<String>> given, List<String> known) {
        for (String name : given.keySet()) {
            if (!known.contains(name)) {
                throw RefusalCode.UNKNOWN_FIELD.exception(
                        "The query parameter " + Refusal.quote(name) + " is not known here.",
                        known.isEmpty()
                                ? "This route takes none."
                                : "This route takes " + String.join(", ", known) + ".");
            }
        }
        given.forEach(ParameterChecks::requireOne);
    }

    private static void requireOne(String name, List<String> values) {
        if (values.stream().distinct().count() > 1) {
            throw RefusalCode.INVALID_VALUE.exception(
                    name + " is given more than once, with different values.", "Give it once.");
        }
    }
}
