package dev.holdfast.server.http.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.server.http.overload.SlowClients;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.ext.Provider;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveResourceInfo;
import org.jboss.resteasy.reactive.server.spi.ServerMessageBodyWriter;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** Sends metrics within the limits for slow clients. A resource must not end its own response, because Quarkus then writes another. */
@Provider
@Produces(MediaType.TEXT_PLAIN)
public final class PrometheusWriter implements ServerMessageBodyWriter<PrometheusText> {
    private final SlowClients clients;

    PrometheusWriter(SlowClients clients) {
        this.clients = clients;
    }

    @Override
    public boolean isWriteable(Class<?> type, Type genericType, Annotation[] annotations, MediaType mediaType) {
        return type == PrometheusText.class;
    }

    @Override
    public boolean isWriteable(
            Class<?> type, Type genericType, ResteasyReactiveResourceInfo target, MediaType mediaType) {
        return type == PrometheusText.class;
    }

    @Override
    public void writeResponse(PrometheusText text, Type type, ServerRequestContext request) {
        clients.send(
                ((ResteasyReactiveRequestContext) request).serverRequest().unwrap(RoutingContext.class),
                text.toString().getBytes(UTF_8));
    }

    @Override
    public void writeTo(
            PrometheusText text,
            Class<?> type,
            Type genericType,
            Annotation[] annotations,
            MediaType mediaType,
            MultivaluedMap<String, Object> headers,
            OutputStream out)
            throws IOException {
        out.write(text.toString().getBytes(UTF_8));
    }
}
