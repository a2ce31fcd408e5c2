package simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.projections.audit.AsOf;
import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.Question;
import dev.holdfast.projections.audit.TimeTravel;
import dev.holdfast.projections.audit.Trail;
import dev.holdfast.projections.audit.Why;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A simulated history, up to the first failure that degrades a volume. Here the log learns of that failure only after an outage. */
final class HindsightTest {
    private final List<Logged> log = new ArrayList<>();
    private final Trail trail = new ListTrail(log);
    private VolumeName volume;
    private Instant from;

    @Test
    void aFailureAndItsDegradationAreDatedByTheDrop() {
        record(30);

        assertThat(stateAt(-1).health()).isEqualTo(Health.HEALTHY);
        assertThat(stateAt(10).health()).isEqualTo(Health.UNKNOWN);
        assertThat(whyAt(10)).contains("Its health is unknown").doesNotContain(at(30));
        // During the outage, between its end and the report, and afterwards.
        for (int seconds : List.of(60, 121, 200)) {
            assertThat(stateAt(seconds).health()).isEqualTo(Health.DEGRADED);
            assertThat(stateAt(seconds).conditions())
                    .extracting(VolumeCondition::code, VolumeCondition::since)
                    .contains(tuple(VolumeCondition.Code.REPLICA_FAILED, from.plusSeconds(30)));
            assertThat(whyAt(seconds))
                    .contains(
                            "degraded since " + at(30),
                            "At " + at(30) + ", the replica of " + volume,
                            "That was recorded at " + at(125),
                            "From " + at(0) + " until " + at(120));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1_000_000, 1_000_000})
    void aNodeWhoseClockIsFarOffRewritesNoPastState(int seconds) {
        record(seconds);

        assertThat(stateAt(-1).health()).isEqualTo(Health.HEALTHY);
        assertThat(stateAt(60).health()).isEqualTo(Health.UNKNOWN);
        assertThat(whyAt(200)).contains("degraded since " + at(125));
    }

    /** The outage lasts for 120 s, and the report comes 5 s after it. */
    private void record(int droppedAfterSeconds) {
        List<Logged> head = LongStream.rangeClosed(1, 50)
                .mapToObj(Simulation::logOf)
                .flatMap(HindsightTest::upToADegradation)
                .findFirst()
                .orElseThrow();
        int failure = lastFailureIn(head);
        log.addAll(head.subList(0, failure));
        volume = new VolumeName(head.get(failure).recorded().subject());
        from = head.get(failure).time().plusSeconds(10);
        Recorded outage = new Recorded(
                EventId.next(Ids.secure()),
                null,
                Origin.of(Actor.HOLDFAST),
                new ControlPlaneOutage(from, from.plusSeconds(120)));
        log.add(new Logged(failure + 1, from.plusSeconds(120), AggregateType.REQUEST, "outage", 0, outage));
        for (Logged late : head.subList(failure, head.size())) {
            Recorded was = late.recorded();
            Event event = was.event() instanceof ReplicaFailed failed
                    ? new ReplicaFailed(
                            failed.replicaId(),
                            failed.node(),
                            failed.cause(),
                            failed.detail(),
                            from.plusSeconds(droppedAfterSeconds))
                    : was.event();
            log.add(new Logged(
                    log.size() + 1,
                    from.plusSeconds(125),
                    late.aggregateType(),
                    late.aggregateId(),
                    late.sequence(),
                    new Recorded(was.id(), was.subject(), was.origin(), event)));
        }
    }

    /** Each beginning of the log that ends with a healthy volume's degradation by one failure. */
    private static Stream<List<Logged>> upToADegradation(List<Logged> all) {
        return all.stream()
                .filter(logged -> logged.event().equals(new HealthChanged(Health.HEALTHY, Health.DEGRADED)))
                .map(logged -> all.subList(0, (int) logged.position()))
                .filter(head -> {
                    Logged last = head.get(head.size() - 1);
                    int failure = lastFailureIn(head);
                    return failure > 0
                            && head.subList(failure, head.size()).stream()
                                    .allMatch(logged -> logged.aggregateId().equals(last.aggregateId()))
                            && TimeTravel.to(
                                                    new ListTrail(head.subList(0, failure)),
                                                    new VolumeName(
                                                            last.recorded().subject()),
                                                    null,
                                                    AsOf.NOW)
                                            .volumes()
                                            .get(0)
                                            .health()
                                    == Health.HEALTHY;
                })
                .filter(head -> head.stream()
                                .filter(logged -> logged.event() instanceof ReplicaFailed
                                        && logged.time()
                                                .equals(head.get(head.size() - 1)
                                                        .time()))
                                .count()
                        == 1);
    }

    private static int lastFailureIn(List<Logged> head) {
        return IntStream.range(0, head.size())
                .filter(index -> head.get(index).event() instanceof ReplicaFailed)
                .max()
                .orElse(-1);
    }

    private VolumeInfo stateAt(int seconds) {
        return TimeTravel.to(trail, volume, null, new AsOf(null, from.plusSeconds(seconds)))
                .volumes()
                .get(0);
    }

    private String whyAt(int seconds) {
        Instant time = from.plusSeconds(seconds);
        Explanation answer =
                Why.answer(trail, new Question(null, volume.value(), new AsOf(null, time), null, 10), time);
        return answer.state() + " " + answer.history();
    }

    private String at(int seconds) {
        return TimeSpan.show(from.plusSeconds(seconds));
    }
}
