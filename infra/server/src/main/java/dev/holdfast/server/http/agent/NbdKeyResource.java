package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.keys.NbdKeys;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.util.stream.Stream;

/** The server's side of {@link KeyProtocol}. */
@Path("/")
@Allowed(Role.NODE)
public final class NbdKeyResource {
    private final Caller caller;
    private final NbdKeys keys;

    NbdKeyResource(Caller caller, NbdKeys keys) {
        this.caller = caller;
        this.keys = keys;
    }

    @POST
    @Path(KeyProtocol.NBD_KEY)
    public KeyProtocol.Answer nbdKey(InputStream body) {
        KeyProtocol.Ask ask = Bodies.fromAgent(body, KeyProtocol.Ask.class);
        Stream<String> transferKeys = Stream.ofNullable(ask.report())
                .flatMap(report -> report.transfers().stream())
                .map(KeyProtocol.ClientKey::key);
        if (!Stream.concat(Stream.ofNullable(ask.held()), transferKeys).allMatch(KeyProtocol::isKey)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A key is not 64 hexadecimal digits.", "Stop the agent, and delete the node's nbd-tls directory.");
        }
        return keys.answer(caller.node().id(), ask);
    }
}
