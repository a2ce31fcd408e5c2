package simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Breach;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.audit.AsOf;
import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.PromiseCheck;
import dev.holdfast.projections.audit.Question;
import dev.holdfast.projections.audit.Trail;
import dev.holdfast.projections.audit.Why;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Verify and {@code why}, over simulated histories, which have far more twists than a real cluster can be led through. */
final class HistoriesTest {
    private static final List<List<Logged>> LOGS = LongStream.rangeClosed(1, 20)
            .mapToObj(Simulation::logOf)
            .map(HistoriesTest::endingAnHourLater)
            .toList();

    @Test
    void verifyFindsNothingInHistoriesThatKeptThePromises() {
        assertThat(LOGS.stream().flatMap(log -> breachesIn(log).stream())).isEmpty();
    }

    static Stream<Arguments> omissions() {
        return Stream.of(
                omission(
                        "P1",
                        "joining this epoch's engine",
                        event -> event instanceof OrderIssued issued && issued.order() instanceof Order.SpliceReplica),
                omission(
                        "P2",
                        "had shut out the one before",
                        event -> event instanceof OrderAnswered answered
                                && answered.outcome() instanceof Outcome.Exported),
                omission("P3", "an order that was closed", event -> event instanceof OrderIssued),
                omission("P4", "in sync", event -> event instanceof RemovalRequested),
                omission("P5", "a volume of its name", event -> event instanceof VolumeDeleted),
                omission("P6", "kept its vote", event -> event instanceof RingChanged),
                omission("P8", "never released", event -> event instanceof SpaceReleased),
                omission(
                        "P12",
                        "no node had listed",
                        event -> event instanceof OrderAnswered answered
                                && answered.outcome() instanceof Outcome.Uploaded));
    }

    /** The rest are renumbered, as if the rules had never written it. */
    @ParameterizedTest
    @MethodSource("omissions")
    void verifyNoticesTheStepThatAPromiseRestsOnMissing(String promise, String words, Predicate<Event> step) {
        Stream<Breach> found = LOGS.stream()
                .flatMap(log -> log.stream()
                        .filter(logged -> step.test(logged.event()))
                        .limit(8)
                        .flatMap(omitted -> breachesUntilItFails(without(log, omitted))));

        assertThat(found.filter(breach -> breach.check().equals(promise)
                                && breach.detail().contains(words))
                        .findFirst())
                .isPresent();
    }

    @Test
    void verifyNoticesADeleteThatNobodyAskedFor() {
        Stream<List<Logged>> unasked = LOGS.stream()
                .map(log -> log.stream()
                        .map(logged -> {
                            Recorded recorded = logged.recorded();
                            Origin origin = isDelete(logged.event())
                                    ? new Origin(
                                            Actor.HOLDFAST,
                                            Actor.HOLDFAST,
                                            recorded.origin().operationId(),
                                            null)
                                    : recorded.origin();
                            return new Logged(
                                    logged.position(),
                                    logged.time(),
                                    logged.aggregateType(),
                                    logged.aggregateId(),
                                    logged.sequence(),
                                    new Recorded(recorded.id(), recorded.subject(), origin, logged.event()));
                        })
                        .toList());

        assertThat(unasked.flatMap(log -> breachesIn(log).stream()))
                .extracting(Breach::check)
                .containsOnly("P7");
    }

    @Test
    void verifyNoticesAGapInAnAggregate() {
        List<Logged> log = new ArrayList<>(LOGS.get(0));
        log.remove(log.stream()
                .filter(logged -> logged.event() instanceof SpaceReserved)
                .findFirst()
                .orElseThrow());

        assertThat(breachesIn(log)).extracting(Breach::check).containsExactly("P9");
    }

    @Test
    void everyOperationAndWhatItIsAboutIsExplainedInSentencesWhileItRunsAndAfterwards() {
        Set<String> sentences = new TreeSet<>();
        for (List<Logged> log : LOGS) {
            Trail trail = new ListTrail(log);
            Map<OperationId, Long> starts = new HashMap<>();
            Set<Object> seen = new HashSet<>();
            for (Logged logged : log) {
                if (logged.event() instanceof OperationStarted started) {
                    starts.put(started.operationId(), logged.position());
                } else if (logged.event() instanceof OperationEnded ended
                        && seen.add(List.of(ended.kind(), ended.state()))) {
                    for (long position :
                            List.of((starts.get(ended.operationId()) + logged.position()) / 2, (long) log.size())) {
                        sentences.addAll(ask(trail, ended.operationId().value(), position));
                        if (logged.recorded().subject() != null
                                && logged.aggregateType() != AggregateType.BACKUP_TARGET
                                && position > starts.get(ended.operationId()) + 1) {
                            sentences.addAll(ask(trail, logged.recorded().subject(), position));
                        }
                    }
                }
            }
        }

        assertThat(sentences)
                .filteredOn(sentence ->
                        sentence.matches(".*(null|\\[|\\.\\.|  |was recorded for|carry out|because because|when of).*"))
                .isEmpty();
        assertThat(String.join("\n", sentences))
                .contains(
                        "overtook it",
                        "The drain (",
                        "asked to upgrade the cluster to 1.1.0",
                        "the upgrade began to roll back (",
                        "has been unreachable since");
    }

    private static List<String> ask(Trail trail, String name, long position) {
        Explanation answer = Why.answer(
                trail,
                new Question(null, name, new AsOf(position, null), null, 100),
                trail.last().time());
        assertThat(answer.state()).isNotEmpty();
        assertThat(answer.history()).isNotEmpty();
        return Stream.of(
                        answer.state(),
                        answer.waiting(),
                        answer.history().stream().map(Explanation.Entry::text).toList())
                .flatMap(List::stream)
                .toList();
    }

    private static boolean isDelete(Event event) {
        return event instanceof OperationStarted started && started.kind() == OperationKind.DELETE;
    }

    /** Whatever is still reserved by then has leaked. */
    private static List<Logged> endingAnHourLater(List<Logged> log) {
        Logged last = log.remove(log.size() - 1);
        log.add(new Logged(
                last.position(),
                last.time().plusSeconds(3600),
                last.aggregateType(),
                last.aggregateId(),
                last.sequence(),
                last.recorded()));
        return log;
    }

    private static Arguments omission(String promise, String words, Predicate<Event> step) {
        return Arguments.of(promise, words, step);
    }

    private static List<Logged> without(List<Logged> log, Logged omitted) {
        return log.stream()
                .filter(logged -> logged.position() != omitted.position())
                .map(logged -> logged.position() < omitted.position()
                        ? logged
                        : new Logged(
                                logged.position() - 1,
                                logged.time(),
                                logged.aggregateType(),
                                logged.aggregateId(),
                                logged.sequence() - (logged.aggregateId().equals(omitted.aggregateId()) ? 1 : 0),
                                logged.recorded()))
                .toList();
    }

    /** Some omissions leave a history that cannot be folded to its end. */
    private static Stream<Breach> breachesUntilItFails(List<Logged> log) {
        PromiseCheck check = new PromiseCheck();
        Throwable unused = catchThrowable(() -> log.forEach(check::on));
        return check.finish().stream();
    }

    private static List<Breach> breachesIn(Iterable<Logged> history) {
        PromiseCheck check = new PromiseCheck();
        history.forEach(check::on);
        return check.finish();
    }
}
