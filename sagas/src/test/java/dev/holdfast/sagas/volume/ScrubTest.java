package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ScrubTest {
    private static final long HALF = Scenario.SIZE.bytes() / 2;
    private static final List<ByteRange> BLOCK = List.of(new ByteRange(4096, 4096));

    private Scenario scenario = Scenario.attached(3);

    @Test
    void itPausesForASnapshotAndThenRepeatsOnlyTheRoundThatItWasIn() {
        OperationId scrub = scrub(null);
        round(HALF, List.of());

        OperationId snapshot = scenario.start(
                new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName("now"), null, Precondition.NONE));
        assertThat(open(Order.HashReplica.class)).isEmpty();
        scenario.run(snapshot, Step.AWAIT_VOLUME, Step.ADD_LAYERS, Step.SWITCH_LAYERS);

        assertThat(open(Order.HashReplica.class)).hasSize(3).allSatisfy(hash -> {
            assertThat(hash.fromBytes().bytes()).isEqualTo(HALF);
            assertThat(hash.snapshots()).hasSize(1);
        });
        round(2 * HALF, List.of());
        answer(Order.StoreHashes.class, new Outcome.Done());
        assertThat(endOf(scrub).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void aDetachedVolumeHasAnEngineOnlyWhileItsScrubIsAtWork() {
        scenario = Scenario.created(3);
        scrub(null);
        scenario.startEngine();

        OperationId snapshot = scenario.start(
                new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName("now"), null, Precondition.NONE));
        assertThat(scenario.volume.attachment()).isEmpty();
        scenario.send(new VolumeCommand.CancelOperation(scenario.id, snapshot, Precondition.NONE));
        scenario.startEngine();
        round(2 * HALF, List.of());

        assertThat(scenario.volume.attachment()).isEmpty();
        assertThat(scenario.volume.operations().all()).isEmpty();
    }

    @Test
    void anEngineThatKeepsDyingOrWhoseNodeIsAwayEndsIt() {
        scenario = Scenario.created(3);
        OperationId first = scrub(null);
        scenario.send(new VolumeCommand.ReleaseAbsentHost(
                scenario.id, scenario.node(0).id()));
        assertThat(endOf(first).state()).isEqualTo(OperationState.FAILED);

        OperationId second = scrub(null);
        for (int crashes = 0; crashes < 100 && scenario.volume.attachment().isPresent(); crashes++) {
            scenario.startEngine();
            scenario.send(new VolumeCommand.RefreshEngine(
                    scenario.id, scenario.volume.epoch(), scenario.node(0), new Version("0.4.0")));
        }
        assertThat(endOf(second).state()).isEqualTo(OperationState.FAILED);
    }

    @Test
    void aScheduledScrubGoesOnWhereTheLastFailedAndAUsersStartsAgain() {
        OperationId failed = scrub(null);
        round(HALF, List.of());
        answer(Order.HashReplica.class, Outcome.Failed.because(FailureCode.ERROR, "no room"));
        assertThat(endOf(failed).state()).isEqualTo(OperationState.FAILED);

        OperationId scheduled = scenario.start(new VolumeCommand.StartScrub(scenario.id, 5));
        scenario.take(scheduled, Step.SCRUB);
        assertThat(open(Order.HashReplica.class))
                .extracting(hash -> hash.fromBytes().bytes(), Order.HashReplica::bytesPerSecond)
                .containsOnly(tuple(HALF, 5L));

        OperationId asked = scrub(null);
        assertThat(endOf(scheduled).state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(open(Order.HashReplica.class))
                .extracting(Order.HashReplica::fromBytes)
                .containsOnly(Size.ZERO);
        assertThat(scrub(null)).isEqualTo(asked);
    }

    @Test
    void aRebuildsDisputeDegradesTheVolumeBindsEveryEngineAndKeepsEveryMember() {
        OperationId rebuild = scenario.beginRebuild();
        scenario.run(rebuild, Step.CREATE_TARGET, Step.EXPORT_TARGET, Step.AWAIT_ENGINE);
        scenario.take(rebuild, Step.COPY);
        answer(Order.CopyReplica.class, new Outcome.Copied(Size.ZERO, Size.ZERO, BLOCK));
        scenario.run(rebuild, Step.SPLICE);
        scenario.send(new VolumeCommand.FinishOperation(scenario.id, rebuild, false));
        scenario.start(
                new VolumeCommand.UpdateVolume(scenario.id, new VolumeRequest(null, 3, null), Precondition.NONE));

        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);
        scenario.assertRecordsNothing(new VolumeCommand.TrimReplica(scenario.id, scenario.replica(1), true));
        assertThat(scenario.refusalOf(
                        new VolumeCommand.RemoveReplica(scenario.id, scenario.replica(1), Precondition.NONE)))
                .isEqualTo(RefusalCode.LAST_REPLICA);
        scenario.fail(Fault.Cause.UNREACHABLE, 1);
        OperationId engine =
                scenario.volume.operations().startingEngine().orElseThrow().id();
        scenario.run(engine, Step.EXPORT_REPLICAS);
        scenario.take(engine, Step.START_ENGINE);
        assertThat(open(Order.StartEngine.class).get(0).terms().disputes().ranges())
                .isEqualTo(BLOCK);
    }

    @ParameterizedTest
    @CsvSource({"false, false, true", "true, false, false", "true, true, true"})
    void agreementEndsADisputeOnlyWithEveryReplicaOrWithAPreference(boolean away, boolean prefer, boolean ends) {
        snapshot();
        scrub(null);
        round(2 * HALF, List.of(new Outcome.Undecided(null, BLOCK)));
        answer(Order.StoreHashes.class, new Outcome.Done());
        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);
        if (away) {
            scenario.fail(Fault.Cause.UNREACHABLE, 2);
            scenario.startEngine();
        }

        scrub(prefer ? scenario.replica(0) : null);
        round(2 * HALF, List.of());

        assertThat(scenario.volume.scrubbing().isDisputed()).isEqualTo(!ends);
        assertThat(open(Order.StoreHashes.class))
                .isNotEmpty()
                .allMatch(store -> store.unconfirmed().contains(store.compared()) == away);
    }

    @ParameterizedTest
    @CsvSource({"true, SCRUB", "false, REMOVE_REPLICA"})
    void aTrimFirstChecksCopiedSnapshotsIfTheNodesCan(boolean mayScrub, OperationKind started) {
        snapshot();
        OperationId rebuild = scenario.beginRebuild();
        scenario.take(rebuild, Step.SERVE_LAYERS);
        Endpoint source = new Endpoint(open(Order.ServeLayers.class).get(0).replicaId(), "source", 10809);
        answer(Order.ServeLayers.class, new Outcome.Layered(List.of(), source, null));
        scenario.run(rebuild, Step.FETCH_LAYERS, Step.EXPORT_TARGET, Step.AWAIT_ENGINE, Step.COPY, Step.SPLICE);
        scenario.send(new VolumeCommand.FinishOperation(scenario.id, rebuild, false));
        scenario.start(
                new VolumeCommand.UpdateVolume(scenario.id, new VolumeRequest(null, 3, null), Precondition.NONE));

        scenario.start(new VolumeCommand.TrimReplica(scenario.id, scenario.replica(1), mayScrub));

        assertThat(scenario.volume.operations().ofKind(started)).isPresent();
    }

    /** Each replica answers with a digest, with a digest and {@code !} if it is damaged, or with {@code -} not at all. */
    @ParameterizedTest
    @CsvSource({
        "a a -, false, 0 1, false",
        "b a a, false, 1 2, true",
        "a b c, false, , true",
        "a b -, false, , true",
        "b! b a, false, 2, true",
        "b! c! -, false, , true",
        "- a -, false, 1, false",
        "- - -, false, 0 1 2, false",
        "a a a, true, 0 1 2, false",
        "a a b, true, , false",
        "a a -, true, , false",
        "b! a a, true, 1 2, false"
    })
    void anExportIsServedOnlyByReplicasThatTheEvidenceSupports(
            String answers, boolean disputed, String sources, boolean suspected) {
        if (disputed) {
            scrub(null);
            round(2 * HALF, List.of(new Outcome.Undecided(null, BLOCK)));
        }
        OperationId export = exportChecked(answers.split(" ", -1));
        scenario.giveUp(export, Step.CHECK_SNAPSHOT);
        assertThat(open(Order.CheckSnapshot.class)).isEmpty();
        assertThat(scenario.volume.scrubbing().suspected()).isEqualTo(suspected);
        scenario.take(export, Step.SERVE_SNAPSHOT);
        List<ReplicaId> asked = new ArrayList<>();
        while (!open(Order.ServeSnapshot.class).isEmpty()) {
            asked.add(open(Order.ServeSnapshot.class).get(0).replicaId());
            answer(Order.ServeSnapshot.class, Outcome.Failed.because(FailureCode.ERROR, "busy"));
        }

        assertThat(asked)
                .containsExactlyInAnyOrderElementsOf(
                        sources == null
                                ? List.of()
                                : Stream.of(sources.split(" "))
                                        .map(Integer::valueOf)
                                        .map(scenario::replica)
                                        .toList());
        assertThat(endOf(export).reason().code())
                .isEqualTo(sources == null ? Reason.Code.SOURCE_DAMAGED : Reason.Code.ORDER_FAILED);
    }

    @Test
    void aRoundIsTakenAgainWhenAClonesOwnSnapshotIsDoomed() {
        VolumeId clone = new VolumeId("vol-01234567890123456789");
        scenario.start(new VolumeCommand.ReadSnapshot(scenario.id, null, clone, Precondition.NONE));
        scenario.run(
                scenario.volume
                        .operations()
                        .ofKind(OperationKind.SNAPSHOT)
                        .orElseThrow()
                        .id(),
                Step.AWAIT_VOLUME,
                Step.ADD_LAYERS,
                Step.SWITCH_LAYERS);
        scrub(null);
        assertThat(open(Order.HashReplica.class))
                .hasSize(3)
                .allMatch(hash -> hash.snapshots().size() == 1);

        scenario.send(new VolumeCommand.ReleaseOriginal(scenario.id, clone, false, null));

        assertThat(open(Order.HashReplica.class))
                .hasSize(3)
                .allMatch(hash -> hash.snapshots().isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"a, true", "b, false"})
    void anExportSucceedsOnlyIfItsReplicaStillHoldsWhatWasChecked(String digest, boolean sound) {
        OperationId export = exportChecked("a", "a", "a");
        scenario.take(export, Step.SERVE_SNAPSHOT);
        ReplicaId server = open(Order.ServeSnapshot.class).get(0).replicaId();
        answer(Order.ServeSnapshot.class, new Outcome.Exported(new Endpoint(server, "node", 10809)));
        scenario.take(export, Step.AWAIT_CLIENT);
        scenario.send(new VolumeCommand.ReportTransfer(scenario.id, export, true, Precondition.NONE));
        scenario.take(export, Step.RECHECK_SNAPSHOT);
        assertThat(open(Order.CheckSnapshot.class)).singleElement().returns(server, Order.CheckSnapshot::replicaId);

        answer(Order.CheckSnapshot.class, new Outcome.Checked(digest, false));

        assertThat(endOf(export).state()).isEqualTo(sound ? OperationState.SUCCEEDED : OperationState.FAILED);
        assertThat(scenario.volume.health()).isEqualTo(sound ? Health.HEALTHY : Health.DEGRADED);
    }

    @Test
    void suspectedDamageKeepsAVolumeDegradedUntilAScrubHasSearchedAllOfIt() {
        OperationId first = scrub(null);
        round(HALF, List.of());
        exportChecked("a", "b", "c");
        assertThat(scenario.refusalOf(scenario.remove(0))).isEqualTo(RefusalCode.LAST_REPLICA);
        assertThat(open(Order.HashReplica.class))
                .hasSize(3)
                .allMatch(hash -> hash.fromBytes().bytes() == 0);

        answer(Order.HashReplica.class, Outcome.Failed.because(FailureCode.ERROR, "its server has died"));
        assertThat(endOf(first).state()).isEqualTo(OperationState.FAILED);
        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);

        scrub(null);
        round(2 * HALF, List.of());
        answer(Order.StoreHashes.class, new Outcome.Done());
        assertThat(scenario.volume.health()).isEqualTo(Health.HEALTHY);
    }

    @ParameterizedTest
    @CsvSource({"a b, true", "a b!, false"})
    void aReplicaThatWasContradictedIsNotReadOnceTheOtherHasFailed(String answers, boolean refused) {
        scenario = Scenario.attached(2);
        OperationId first = exportChecked(answers.split(" ", -1));
        scenario.send(new VolumeCommand.CancelOperation(scenario.id, first, Precondition.NONE));
        scenario.fail(Fault.Cause.UNREACHABLE, 1);
        SnapshotId snapshot = scenario.volume.layout().snapshots().get(0).id();

        OperationId again =
                scenario.start(new VolumeCommand.ReadSnapshot(scenario.id, snapshot, null, Precondition.NONE));
        scenario.run(again, Step.AWAIT_VOLUME);
        scenario.take(again, Step.CHECK_SNAPSHOT);
        answer(Order.CheckSnapshot.class, new Outcome.Checked("a", false));
        scenario.take(again, Step.SERVE_SNAPSHOT);

        assertThat(open(Order.ServeSnapshot.class)).hasSize(refused ? 0 : 1);
    }

    @Test
    void onlyAMemberCanBePreferred() {
        assertThat(scenario.refusalOf(
                        new VolumeCommand.ScrubVolume(scenario.id, scenario.replica(3), Precondition.NONE)))
                .isEqualTo(RefusalCode.REPLICA_NOT_FOUND);
    }

    private OperationId exportChecked(String... answers) {
        snapshot();
        SnapshotId snapshot = scenario.volume.layout().snapshots().get(0).id();
        OperationId export =
                scenario.start(new VolumeCommand.ReadSnapshot(scenario.id, snapshot, null, Precondition.NONE));
        scenario.run(export, Step.AWAIT_VOLUME);
        scenario.take(export, Step.CHECK_SNAPSHOT);
        List<OpenOrders.Open> checks = scenario.volume.orders().all();
        for (int replica = 0; replica < answers.length; replica++) {
            String said = answers[replica];
            if (!said.equals("-")) {
                answer(checks.get(replica), new Outcome.Checked(said.substring(0, 1), said.endsWith("!")));
            }
        }
        return export;
    }

    private void snapshot() {
        OperationId taking = scenario.start(
                new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName("old"), null, Precondition.NONE));
        scenario.run(taking, Step.AWAIT_VOLUME, Step.ADD_LAYERS, Step.SWITCH_LAYERS);
    }

    private OperationId scrub(ReplicaId prefer) {
        OperationId scrub = scenario.start(new VolumeCommand.ScrubVolume(scenario.id, prefer, Precondition.NONE));
        scenario.take(scrub, Step.SCRUB);
        return scrub;
    }

    private void round(long end, List<Outcome.Undecided> undecided) {
        long from = open(Order.HashReplica.class).get(0).fromBytes().bytes();
        answer(Order.HashReplica.class, new Outcome.Done());
        answer(
                Order.MendReplicas.class,
                new Outcome.Scrubbed(
                        new ByteRange(from, end - from),
                        Size.ZERO,
                        Size.ZERO,
                        List.of(),
                        undecided,
                        List.of(),
                        List.of()));
    }

    private void answer(Class<? extends Order> type, Outcome outcome) {
        scenario.volume.orders().all().stream()
                .filter(open -> type.isInstance(open.order()))
                .forEach(open -> answer(open, outcome));
    }

    private void answer(OpenOrders.Open open, Outcome outcome) {
        scenario.send(new VolumeCommand.ReportResult(
                scenario.id, open.node().id(), open.id(), open.order().epoch(), outcome));
    }

    private <T extends Order> List<T> open(Class<T> type) {
        return scenario.volume.orders().of(type);
    }

    private OperationEnded endOf(OperationId operation) {
        return scenario.events(OperationEnded.class).stream()
                .filter(ended -> ended.operationId().equals(operation))
                .findFirst()
                .orElseThrow();
    }
}
