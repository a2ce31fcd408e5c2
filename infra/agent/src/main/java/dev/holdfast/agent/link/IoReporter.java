package dev.holdfast.agent.link;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOSupplier;

/** Tells the server what the attached volumes have done, and passes on how their I/O is to be limited and held. */
public final class IoReporter {
    /** A little under a second, since it is noticed only at the next look. */
    private static final Duration PAUSE = Duration.ofMillis(900);

    private static final int NO_SUCH_ROUTE = 404;

    private final Supplier<Set<VolumeId>> attached;
    private final IOSupplier<Map<VolumeId, IoCounters>> counters;
    private final Function<AgentProtocol.IoReport, AgentProtocol.IoPolicy> server;
    private final BiConsumer<Map<VolumeId, Limits>, Duration> apply;
    private Set<VolumeId> reported = Set.of();
    private Deadline due = Deadline.in(Duration.ZERO);

    public IoReporter(
            Supplier<Set<VolumeId>> attached,
            IOSupplier<Map<VolumeId, IoCounters>> counters,
            Function<AgentProtocol.IoReport, AgentProtocol.IoPolicy> server,
            BiConsumer<Map<VolumeId, Limits>, Duration> apply) {
        this.attached = attached;
        this.counters = counters;
        this.server = server;
        this.apply = apply;
    }

    /** To be called several times a second, so that a new attachment soon gets its limits. */
    public void look() throws IOException {
        Set<VolumeId> now = attached.get();
        if (!now.equals(reported) || (!now.isEmpty() && due.passed())) {
            reported = Set.copyOf(now);
            due = Deadline.in(PAUSE);
            report(counters.get());
        }
    }

    private void report(Map<VolumeId, IoCounters> now) {
        try {
            AgentProtocol.IoPolicy policy = server.apply(new AgentProtocol.IoReport(
                    System.nanoTime(),
                    now.entrySet().stream()
                            .map(each -> new AgentProtocol.VolumeCounters(each.getKey(), each.getValue()))
                            .toList()));
            apply.accept(
                    policy.volumes().stream()
                            .collect(Collectors.toMap(
                                    AgentProtocol.VolumeLimits::volumeId, AgentProtocol.VolumeLimits::limits)),
                    Duration.ofSeconds(policy.holdIoSeconds()));
        } catch (ProblemException e) {
            // A server of 0.3.0 lacks the route, and has no limits either.
            if (e.problem().status() != NO_SUCH_ROUTE) {
                throw e;
            }
        }
    }
}
