package dev.holdfast.server.http;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses a query parameter that the route does not take. A misspelt filter or {@code wait} must not be ignored. */
final class UnknownParameters {
    @ServerRequestFilter
    public void check(ContainerRequestContext request, ResourceInfo route) {
        Set<String> given = request.getUriInfo().getQueryParameters().keySet();
        if (given.isEmpty()) {
            return;
        }
        List<String> known = Arrays.stream(route.getResourceMethod().getParameters())
                .<AnnotatedElement>flatMap(parameter -> parameter.isAnnotationPresent(BeanParam.class)
                        ? Arrays.stream(parameter.getType().getDeclaredFields())
                        : Stream.of(parameter))
                .map(element -> element.getAnnotation(QueryParam.class))
                .filter(Objects::nonNull)
                .map(QueryParam::value)
                .toList();
        for (String name : given) {
            if (!known.contains(name)) {
                throw RefusalCode.UNKNOWN_FIELD
                        .because(
                                "The query parameter " + Refusal.quote(name) + " is not known here.",
                                known.isEmpty()
                                        ? "This route takes none."
                                        : "This route takes " + String.join(", ", known) + ".")
                        .exception();
            }
        }
    }
}
