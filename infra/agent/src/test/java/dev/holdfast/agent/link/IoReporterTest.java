package dev.holdfast.agent.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.volume.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

final class IoReporterTest {
    private static final VolumeId VOLUME = VolumeId.next(new Ids(new Random(1)));
    private static final IoCounters COUNTERS = new IoCounters(1, 2, 3, 4, 5, 6, 7, 8);
    private static final Limits LIMITS = new Limits(50L, null);

    private final Map<VolumeId, IoCounters> attached = new HashMap<>();
    private final List<List<AgentProtocol.VolumeCounters>> reports = new ArrayList<>();
    private final List<Map.Entry<Map<VolumeId, Limits>, Duration>> applied = new ArrayList<>();

    private IoReporter reporter(Supplier<AgentProtocol.IoPolicy> answer) {
        return new IoReporter(
                attached::keySet,
                () -> attached,
                report -> {
                    reports.add(report.volumes());
                    return answer.get();
                },
                (limits, hold) -> applied.add(Map.entry(limits, hold)));
    }

    @Test
    void anAttachAndADetachAreReportedAtOnceAndAnIdleNodeIsSilent() throws IOException {
        IoReporter reporter =
                reporter(() -> new AgentProtocol.IoPolicy(30, List.of(new AgentProtocol.VolumeLimits(VOLUME, LIMITS))));

        reporter.look();
        attached.put(VOLUME, COUNTERS);
        reporter.look();
        attached.clear();
        reporter.look();
        reporter.look();

        assertThat(reports).containsExactly(List.of(new AgentProtocol.VolumeCounters(VOLUME, COUNTERS)), List.of());
        assertThat(applied).first().isEqualTo(Map.entry(Map.of(VOLUME, LIMITS), Duration.ofSeconds(30)));
    }

    @Test
    void aServerWithoutTheRouteChangesNothing() throws IOException {
        attached.put(VOLUME, COUNTERS);

        reporter(() -> {
                    throw new ProblemException(
                            Problem.of(RefusalCode.ROUTE_NOT_FOUND.because("No such route.", "See the list.")));
                })
                .look();

        assertThat(reports).hasSize(1);
        assertThat(applied).isEmpty();
    }
}
