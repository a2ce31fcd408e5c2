package dev.holdfast.sagas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.volume.VolumeRulebook;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Line;
import dev.holdfast.sagas.flow.Release;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a new kind of operation needs beyond its flow, which the compiler asks for. */
final class SagasTest {
    private static final List<OperationKind> WITH_VOLUME_FLOW = Stream.of(OperationKind.values())
            .filter(kind -> Sagas.of(kind) instanceof Saga.OfVolume)
            .toList();

    @ParameterizedTest
    @EnumSource(OperationKind.class)
    void eachKindSaysWhatHappensWhenItMeetsAnother(OperationKind kind) {
        switch (kind.scope()) {
            case VOLUME ->
                WITH_VOLUME_FLOW.forEach(
                        running -> assertThat(Conflicts.between(kind, running)).isNotNull());
            case CLUSTER ->
                assertThat(ClusterConflicts.blockersOf(kind, ClusterState.EMPTY))
                        .isNotNull();
            case NODE ->
                assertThat(kind == OperationKind.DRAIN || Sagas.of(kind) instanceof Saga.AtOnce)
                        .as("a node has no table of conflicts, so a drain is its only operation that lasts")
                        .isTrue();
            case TARGET ->
                assertThat(Sagas.of(kind))
                        .as("a target's jobs only take turns")
                        .isInstanceOfAny(Saga.OfTarget.class, Saga.AtOnce.class);
        }
    }

    @Test
    void aPairThatNoRuleCoversIsAnError() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Conflicts.between(OperationKind.ATTACH, OperationKind.UPGRADE));
        assertThatIllegalStateException()
                .isThrownBy(() -> Conflicts.between(OperationKind.UPGRADE, OperationKind.ATTACH));
        assertThatIllegalStateException()
                .isThrownBy(() -> ClusterConflicts.blockersOf(OperationKind.ATTACH, ClusterState.EMPTY));
    }

    @ParameterizedTest
    @EnumSource(OperationKind.class)
    void eachFlowRunsOnTheAggregateThatHasRulesForItsSteps(OperationKind kind) {
        Saga saga = Sagas.of(kind);
        if (saga instanceof Saga.OfVolume volume) {
            assertThat(kind.scope()).isEqualTo(OperationKind.Scope.VOLUME);
            assertThat(volume.flow().lines(false).get(0)).isInstanceOf(Line.Await.class);
            steps(volume.flow())
                    .forEach(step ->
                            assertThat(new VolumeRulebook().ruleFor(step)).isNotNull());
        } else if (saga instanceof Saga.OfCluster cluster) {
            assertThat(kind.scope()).isEqualTo(OperationKind.Scope.CLUSTER);
            assertThat(ClusterRules.rulesFor(kind).undoings().keySet())
                    .containsExactlyInAnyOrderElementsOf(cluster.flow().undoAtOnce());
        }
    }

    @Test
    void eachStepUndoingAndReleaseIsInSomeFlow() {
        List<Flow<?>> flows = Stream.of(OperationKind.values())
                .<Flow<?>>flatMap(kind -> Sagas.of(kind).anyFlow().stream())
                .toList();

        assertThat(flows.stream().flatMap(SagasTest::steps)).containsOnly(Step.values());
        assertThat(flows.stream().flatMap(flow -> flow.undoAtOnce().stream())).containsOnly(Undo.values());
        assertThat(flows.stream().flatMap(flow -> flow.releases().stream())).containsOnly(Release.values());
    }

    /** The runner cannot tell from the event which way such a step was taken. */
    @Test
    void aStepThatAVolumesFlowTakesInBothDirectionsEndsItInBoth() {
        for (OperationKind kind : WITH_VOLUME_FLOW) {
            Flow<?> flow = Sagas.of(kind).anyFlow().orElseThrow();
            assertThat(steps(flow).filter(step -> flow.has(step, false) && flow.has(step, true)))
                    .allMatch(step -> flow.endsWith(step, false) && flow.endsWith(step, true));
        }
    }

    private static Stream<Step> steps(Flow<?> flow) {
        return Stream.of(Step.values()).filter(step -> flow.has(step, false) || flow.has(step, true));
    }
}
