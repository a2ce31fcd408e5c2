package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.io.IoStatistics;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;

/** Takes a node's I/O counters, and answers with its volumes' limits. */
@Path("/")
@Allowed(Role.NODE)
public final class IoReportResource {
    private final Caller caller;
    private final IoStatistics statistics;

    IoReportResource(Caller caller, IoStatistics statistics) {
        this.caller = caller;
        this.statistics = statistics;
    }

    @POST
    @Path(AgentProtocol.IO)
    public AgentProtocol.IoPolicy reportIo(InputStream body) {
        return statistics.put(caller.node().id(), Bodies.fromAgent(body, AgentProtocol.IoReport.class));
    }
}
