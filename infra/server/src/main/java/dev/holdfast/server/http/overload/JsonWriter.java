package dev.holdfast.server.http.overload;

import dev.holdfast.api.json.Json;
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
import org.jboss.resteasy.reactive.server.spi.ServerMessageBodyWriter;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** Takes the place of Quarkus's writer of JSON, which keeps its thread until the client has read the answer. */
@Provider
@Produces(MediaType.APPLICATION_JSON)
public final class JsonWriter extends ServerMessageBodyWriter.AllWriteableMessageBodyWriter {
    private final SlowClients clients;

    JsonWriter(SlowClients clients) {
        this.clients = clients;
    }

    @Override
    public void writeResponse(Object answer, Type type, ServerRequestContext request) {
        clients.send(
                ((ResteasyReactiveRequestContext) request).serverRequest().unwrap(RoutingContext.class),
                Json.write(answer));
    }

    @Override
    public void writeTo(
            Object answer,
            Class<?> type,
            Type genericType,
            Annotation[] annotations,
            MediaType mediaType,
            MultivaluedMap<String, Object> headers,
            OutputStream out)
            throws IOException {
        out.write(Json.write(answer));
    }
}
