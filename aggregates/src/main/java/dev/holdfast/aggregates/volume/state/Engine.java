package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.EngineEvent.EngineFenced;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRetired;
import dev.holdfast.commands.event.EngineEvent.EngineStarted;
import dev.holdfast.commands.event.EngineEvent.ExportFailed;
import dev.holdfast.commands.event.EngineEvent.ReplicaExported;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import java.util.Map;

/** The current epoch, what is exported in it, and how far its engine has come. */
public record Engine(
        Epoch epoch, Phase phase, Map<ReplicaId, Endpoint> endpoints, Map<ReplicaId, Fault> failedExports) {
    static final Engine NONE = fresh(Epoch.FIRST, Phase.RETIRED);

    /** An epoch goes through the first three phases, or the last three. */
    public enum Phase {
        EXPORTING,
        STARTING,
        RUNNING,
        /** No engine is wanted, but the last one may be alive. */
        RETIRED,
        /** The last one can acknowledge no more writes. */
        FENCED,
        /** The last one stopped after a confirmed flush. */
        FLUSHED
    }

    public boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    public boolean isWanted() {
        return phase == Phase.EXPORTING || phase == Phase.STARTING || phase == Phase.RUNNING;
    }

    public Endpoint endpointOf(ReplicaId replica) {
        return requireNonNull(endpoints.get(replica));
    }

    Engine on(Event event) {
        if (event instanceof EngineRequested requested) {
            return fresh(requested.epoch(), Phase.EXPORTING);
        } else if (event instanceof EngineRetired retired) {
            return fresh(retired.epoch(), Phase.RETIRED);
        } else if (event instanceof ReplicaExported exported) {
            Endpoint endpoint = exported.endpoint();
            return new Engine(epoch, phase, Immutables.with(endpoints, endpoint.replicaId(), endpoint), failedExports);
        } else if (event instanceof ExportFailed failed) {
            Fault fault = failed.fault();
            return new Engine(epoch, phase, endpoints, Immutables.with(failedExports, fault.replicaId(), fault));
        } else if (event instanceof EngineOrdered) {
            return in(Phase.STARTING);
        } else if (event instanceof EngineStarted) {
            return in(Phase.RUNNING);
        } else if (event instanceof EngineFenced fenced) {
            return in(fenced.clean() ? Phase.FLUSHED : Phase.FENCED);
        }
        return this;
    }

    private Engine in(Phase next) {
        return new Engine(epoch, next, endpoints, failedExports);
    }

    private static Engine fresh(Epoch epoch, Phase phase) {
        return new Engine(epoch, phase, Map.of(), Map.of());
    }
}
