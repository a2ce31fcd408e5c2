package dev.holdfast.server.runtime.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.http.IoHistory;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.summary.IoRates;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

final class NodeCountersTest {
    private static final VolumeId VOLUME = VolumeId.next(new Ids(new Random(1)));

    private NodeCounters node;
    private Duration silence = Duration.ofHours(1);

    private void report(long millis, long reads) {
        IoCounters counters = new IoCounters(reads, 0, 0, 0, 0, 0, 0, 0);
        report(millis, List.of(new AgentProtocol.VolumeCounters(VOLUME, counters)));
    }

    private void report(long millis, List<AgentProtocol.VolumeCounters> volumes) {
        node = NodeCounters.after(
                node,
                new AgentProtocol.IoReport(millis * 1_000_000, volumes),
                Instant.ofEpochMilli(millis),
                Deadline.in(silence));
    }

    private Optional<Long> iops() {
        return node.of(VOLUME).flatMap(CounterSeries::rates).map(IoRates::readIops);
    }

    private List<IoHistory.IoSample> history() {
        return node.of(VOLUME).orElseThrow().history();
    }

    @Test
    void aRateTakesTwoReportsAndSurvivesARestartOfTheEngine() {
        report(0, 5000);
        assertThat(iops()).isEmpty();
        report(1000, 5100);
        assertThat(iops()).contains(100L);
        report(2000, 30);
        assertThat(iops()).contains(30L);
    }

    @Test
    void aReportThatIsLateOrRightAfterAnotherGivesNoRateOfItsOwn() {
        report(0, 0);
        report(1000, 100);
        report(900, 90);
        report(1001, 150);
        assertThat(iops()).contains(100L);
        report(2000, 300);
        assertThat(iops()).contains(200L);
    }

    @Test
    void aVolumeThatIsNoLongerReportedIsForgotten() {
        report(0, 0);
        report(1000, 100);
        report(2000, List.of());
        assertThat(node.of(VOLUME)).isEmpty();
        report(3000, 7);
        assertThat(history()).isEmpty();
    }

    @Test
    void aSilentNodeShowsNothingAndMayComeBackWithAnEarlierClock() {
        report(60_000, 0);
        silence = Duration.ZERO;
        report(61_000, 100);
        assertThat(node.of(VOLUME)).isEmpty();

        silence = Duration.ofHours(1);
        report(1000, 0);
        report(2000, 40);
        assertThat(iops()).contains(40L);
    }

    @Property(tries = 50)
    void aSteadyLoadHasALevelHistoryOfBoundedLength(
            @ForAll @Size(400) List<@IntRange(min = 100, max = 3000) Integer> gaps) {
        node = null;
        long millis = 0;
        report(millis, 0);
        for (int gap : gaps) {
            millis += gap;
            report(millis, 2 * millis);
        }

        assertThat(history())
                .isNotEmpty()
                .hasSizeLessThanOrEqualTo(CounterSeries.STEPS + 1)
                .allMatch(sample -> sample.io().readIops() == 2000)
                .isSortedAccordingTo(Comparator.comparing(IoHistory.IoSample::time));
        assertThat(history().get(history().size() - 1).time()).isAfter(Instant.ofEpochMilli(millis - 1000));
    }
}
