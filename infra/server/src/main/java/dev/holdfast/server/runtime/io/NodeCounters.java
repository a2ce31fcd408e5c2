package dev.holdfast.server.runtime.io;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.host.process.Deadline;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The counters of one node's attachments, until the node has been silent for too long. */
record NodeCounters(long atNanos, Deadline expiry, Map<VolumeId, CounterSeries> volumes) {
    /** A report that another server has passed on may be older than one that came here directly, and then changes nothing. */
    static NodeCounters after(
            @Nullable NodeCounters last, AgentProtocol.IoReport report, Instant now, Deadline expiry) {
        NodeCounters live = last == null || last.expiry.passed() ? null : last;
        if (live != null && report.atNanos() - live.atNanos <= 0) {
            return live;
        }
        Map<VolumeId, CounterSeries> volumes = new HashMap<>();
        for (AgentProtocol.VolumeCounters volume : report.volumes()) {
            CounterSeries.Reading reading = new CounterSeries.Reading(report.atNanos(), now, volume.counters());
            CounterSeries series = live == null ? null : live.volumes.get(volume.volumeId());
            if (series == null) {
                series = new CounterSeries(reading);
            } else {
                series.add(reading);
            }
            volumes.put(volume.volumeId(), series);
        }
        return new NodeCounters(report.atNanos(), expiry, volumes);
    }

    Optional<CounterSeries> of(VolumeId volume) {
        return expiry.passed() ? Optional.empty() : Optional.ofNullable(volumes.get(volume));
    }
}
