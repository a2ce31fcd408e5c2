package dev.holdfast.agent.attachment;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;

/** A replica as it is served in one epoch. */
record ReplicaExport(Endpoint endpoint, Epoch epoch) {
    /** How long a replica server may be silent before it counts as hung. */
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    String name() {
        return Objects.requireNonNullElse(endpoint.export(), Endpoint.exportName(endpoint.replicaId(), epoch));
    }

    Nbd.Peer address() {
        return Uncheck.get(() -> Nbd.Peer.of(endpoint));
    }

    Fault unreachable(String why) {
        return new Fault(
                endpoint.replicaId(),
                Fault.Cause.UNREACHABLE,
                "%s at %s port %d: %s".formatted(name(), endpoint.host(), endpoint.port(), why));
    }

    /** Those that are not served, or have another size, which a quorum or a mirror would not always notice. */
    static List<Fault> check(List<ReplicaExport> exports, Size size, Duration timeout) {
        return Threads.inParallel(exports, export -> export.check(size, timeout)).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    static void requireServed(List<ReplicaExport> exports, Size size) throws OrderFailedException {
        List<Fault> faults = check(exports, size, TIMEOUT);
        if (!faults.isEmpty()) {
            throw new OrderFailedException("Cannot use " + faults.get(0).detail(), faults);
        }
    }

    private Optional<Fault> check(Size size, Duration timeout) {
        try {
            Size found = Nbd.size(address(), name(), Deadline.in(timeout));
            return found.equals(size)
                    ? Optional.empty()
                    : Optional.of(unreachable("It has %d bytes, not %d.".formatted(found.bytes(), size.bytes())));
        } catch (IOException e) {
            return Optional.of(unreachable(Log.describe(e)));
        }
    }
}
