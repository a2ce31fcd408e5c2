package dev.holdfast.server.runtime.io;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.http.IoHistory;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.summary.IoRates;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.peers.SharedHeartbeats;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The I/O of attached volumes, as their nodes report it. It is kept in memory only, and no event records it. */
@Singleton
public final class IoStatistics {
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private final Map<NodeId, NodeCounters> byNode = new ConcurrentHashMap<>();
    private final BiConsumer<NodeId, AgentProtocol.IoReport> others;
    private final AttachedLimits attached;
    private final ViewReader views;

    IoStatistics(SharedHeartbeats sharedHeartbeats, AttachedLimits attached, ViewReader views) {
        this.others = sharedHeartbeats.on("io", AgentProtocol.IoReport.class, this::keep);
        this.attached = attached;
        this.views = views;
    }

    /** What the node says of a volume that is not attached to it is dropped, and gets no answer. */
    public AgentProtocol.IoPolicy put(NodeId node, AgentProtocol.IoReport report) {
        Map<VolumeId, Limits> limits = attached.among(
                node,
                report.volumes().stream()
                        .map(AgentProtocol.VolumeCounters::volumeId)
                        .collect(Collectors.toSet()));
        AgentProtocol.IoReport own = new AgentProtocol.IoReport(
                report.atNanos(),
                report.volumes().stream()
                        .filter(volume -> limits.containsKey(volume.volumeId()))
                        .toList());
        keep(node, own);
        others.accept(node, own);
        return new AgentProtocol.IoPolicy(
                views.peekCluster().orElseThrow().settings().holdIoSeconds(),
                limits.entrySet().stream()
                        .map(each -> new AgentProtocol.VolumeLimits(each.getKey(), each.getValue()))
                        .toList());
    }

    public Optional<IoCounters> countersOf(VolumeView volume) {
        return seriesOf(volume).map(CounterSeries::counters);
    }

    public Optional<IoRates> ratesOf(VolumeView volume) {
        return seriesOf(volume).flatMap(CounterSeries::rates);
    }

    public IoHistory historyOf(VolumeView volume) {
        return new IoHistory(seriesOf(volume).map(CounterSeries::history).orElse(List.of()));
    }

    private Optional<CounterSeries> seriesOf(VolumeView volume) {
        return Optional.ofNullable(volume.attachment())
                .map(attachment -> byNode.get(attachment.node().id()))
                .flatMap(node -> node.of(volume.id()));
    }

    private void keep(NodeId node, AgentProtocol.IoReport report) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        byNode.compute(node, (unused, last) -> NodeCounters.after(last, report, now, Deadline.in(SILENCE)));
        byNode.values().removeIf(counters -> counters.expiry().passed());
    }
}
