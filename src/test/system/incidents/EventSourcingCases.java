package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeState;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.feed.Gauges;
import system.feed.Kcat;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Database;
import system.harness.Hold;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.SharedCluster;
import system.harness.Volume;

/** Faults that other users of Axon have reported. {@code KafkaOutageIT} has the one that needs a broker of its own. */
public final class EventSourcingCases {
    private static final Size SIZE = Size.mebibytes(1);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.WITH_KAFKA;

    private final Cluster cluster = SHARED.get();
    private final Database database = cluster.server().database();
    private final Gauges gauges = new Gauges(cluster.server());

    @Test
    void axon3374AnEventThatCommitsLongAfterLaterOnesReachesEveryReader() throws SQLException {
        Volume slow = cluster.createVolume("slow", SIZE, 1);
        EventId late;
        try (Connection writer = database.connect()) {
            writer.setAutoCommit(false);
            late = relabel(writer, slow, "late");
            cluster.createVolume("quick", SIZE, 1);
            gauges.awaitNoLag("views", "sagas", "kafka", "kafka-state");
            writer.commit();
        }

        List<EventInfo> trail = cluster.api().events(null);
        assertThat(trail.get(trail.size() - 1).id()).isEqualTo(late);
        assertThat(database.column(
                        "select count(*) from events where global_index > (select global_index from events where id = '"
                                + late + "')"))
                .as("events that were inserted later, and read earlier")
                .doesNotContain("0");
        assertThat(slow.info().labels()).containsEntry("by", "late");
        gauges.awaitNoLag("sagas", "kafka", "kafka-state");
        Kcat kcat = Kcat.of(cluster);
        assertThat(kcat.read("holdfast.events"))
                .anyMatch(message -> message.value().get("id").asText().equals(late.value()));
        assertThat(kcat.state()
                        .get(slow.info().id().value())
                        .at("/data/labels/by")
                        .asText())
                .isEqualTo("late");
    }

    @Test
    void axon2958AStalledProcessorFailsItsHealthCheckUntilItGoesOn() throws SQLException {
        PlainHttp http = cluster.server().http();
        Await.until("all to be well", () -> http.get("/q/health/well").status() == 200);
        OperationInfo create;
        try (Connection unused = database.holdSagas()) {
            create = cluster.volume("data").beginCreate(SIZE, 1);
            PlainHttp.Answer health = Await.until(
                    "the check to fail",
                    Await.PATIENCE,
                    Duration.ofMillis(500),
                    () -> http.get("/q/health/well"),
                    answer -> answer.status() == 503);

            assertThat(health.at("/checks/0/data/sagas")).startsWith("stalled at position");
            assertThat(List.of(health.at("/checks/0/data/views"), health.at("/checks/0/data/orders")))
                    .containsOnly("running");
            assertThat(gauges.of("stalled", "sagas")).isOne();
            assertThat(http.get("/q/health").status()).isEqualTo(503);
            assertThat(http.get("/q/health/live").status()).isEqualTo(200);
        }
        cluster.succeed(create);
        Await.until("the check to pass", () -> http.get("/q/health/well").status() == 200);
    }

    @Test
    void axon2451And3857ADeadlineThatACrashCutsShortTakesEffectOnceAndItsCancelDoesNothing() throws SQLException {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Node silent = cluster.node(2);
        Hold export = cluster.proxy()
                .holdOrders(delivery -> delivery.order() instanceof ExportReplica
                        && cluster.proxy().nodeOf(cluster, delivery).equals(silent));
        OperationInfo attach = volume.beginAttach(cluster.node(1));
        export.await();
        Await.until(
                "the other export",
                () -> !volume.events("internal.engine.replica-exported").isEmpty());
        String own = "convert_from(task_data, 'UTF8') like '%" + attach.id() + "%'";

        Await.until(
                "its deadline",
                () -> !database.column("select 1 from deadlines where " + own).isEmpty());
        try (Connection blocker = database.connect();
                Statement statement = blocker.createStatement()) {
            statement.execute("create table fired as select * from deadlines where " + own);
            blocker.setAutoCommit(false);
            statement.execute("lock table events in exclusive mode");
            database.column("update deadlines set execution_time = now() where " + own + " returning 1");
            Await.until(
                    "the deadline to be under way",
                    () -> !database.column("select 1 from deadlines where picked and " + own)
                            .isEmpty());
            cluster.server().kill();
        }
        cluster.server().start();
        cluster.succeed(attach);
        assertThat(volume.events("internal.operation.step-overdue")).hasSize(1);
        assertThat(volume.holders()).containsExactly(cluster.node(1));

        // This is what a crash between the deadline's effect and the removal of its row leaves.
        cluster.set("rebuildsPerNode", 0);
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            assertThat(statement.executeUpdate("update fired set execution_time = now()"))
                    .isOne();
            Await.until(
                    "its row to go",
                    () -> database.column("select 1 from deadlines join fired using (task_instance)")
                            .isEmpty());
            statement.execute("insert into deadlines select * from fired");
        }
        Await.until(
                "it to fire again",
                () -> database.column("select 1 from deadlines join fired using (task_instance)")
                        .isEmpty());
        assertThat(cluster.api().cancel(attach.id(), Cluster.WAIT).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(volume.events("internal.operation.step-overdue")).hasSize(1);
        assertThat(volume.events("operation.cancel-requested")).isEmpty();
        assertThat(volume.info().state()).isEqualTo(VolumeState.ATTACHED);
    }

    /** The snapshot is the state in the server's memory, and the later events come from other code. */
    @Test
    void axon566ASnapshotWithLaterEventsEqualsAFullReplay() throws SQLException {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        volume.attach(cluster.node(1));
        try (Connection writer = database.connect()) {
            relabel(writer, volume, "other-code");
        }

        VolumeRules rules = new VolumeRules();
        var replayed = rules.initial();
        VolumeId id = volume.info().id();
        for (EventInfo event : cluster.api().events(volume.name())) {
            if (event.aggregateId().equals(id.value())) {
                Event data = Json.MAPPER.convertValue(
                        event.data(), EventTypes.all().get(event.type().replaceAll("^dev.holdfast.|.v1$", "")));
                replayed = rules.evolve(
                        replayed,
                        new Recorded(
                                event.id(),
                                event.subject(),
                                new Origin(event.actor(), event.initiatedBy(), event.operationId(), event.causedBy()),
                                data));
            }
        }
        long revision = replayed.revision();
        VolumeRequest one = new VolumeRequest(null, 1, null);
        assertThat(Cluster.refusalOf(
                        () -> cluster.api().updateVolume(volume.name(), one, Cluster.WAIT.pinnedTo(id, revision - 1))))
                .isEqualTo("precondition-failed");
        cluster.succeed(cluster.api().updateVolume(volume.name(), one, Cluster.WAIT.pinnedTo(id, revision)));
        assertThat(volume.info().labels())
                .as("labels, which the update takes from the aggregate")
                .containsEntry("by", "other-code");
    }

    /** Both checkpoints are doctored, which shows whether they are used. */
    @Test
    void axon566AStoredCheckpointIsUsedAfterARestartOnlyIfThisCodeMadeIt() {
        List<Volume> volumes = List.of(cluster.createVolume("own", SIZE, 2), cluster.createVolume("foreign", SIZE, 2));
        for (Volume volume : volumes) {
            for (int change = 0; change < 20; change++) {
                cluster.succeed(cluster.api()
                        .updateVolume(
                                volume.name(), new VolumeRequest(null, null, Map.of("by", "events")), Cluster.WAIT));
            }
        }
        List<String> rows = volumes.stream()
                .map(volume -> " where fold = 'rules' and of_aggregate = '"
                        + volume.info().id() + "' returning 1")
                .toList();
        for (String row : rows) {
            Await.until(
                    "a checkpoint",
                    () -> !database.column("update checkpoints set state = convert_to("
                                    + "replace(convert_from(state, 'UTF8'), '\"events\"', '\"checkpoint\"'), 'UTF8')"
                                    + row)
                            .isEmpty());
        }
        database.column("update checkpoints set code = 'other'" + rows.get(1));
        cluster.server().kill();
        cluster.server().start();

        volumes.forEach(volume -> cluster.succeed(
                cluster.api().updateVolume(volume.name(), new VolumeRequest(null, 1, null), Cluster.WAIT)));

        assertThat(volumes).map(volume -> volume.info().labels().get("by")).containsExactly("checkpoint", "events");
    }

    /** Appends as a second server would. */
    private static EventId relabel(Connection writer, Volume volume, String label) throws SQLException {
        VolumeInfo info = volume.info();
        Recorded recorded = new Recorded(
                EventId.next(Ids.secure()),
                info.name().value(),
                Origin.of(new Actor("admin")),
                new VolumeUpdated(info.replicaCount(), Map.of("by", label), List.of(), null));
        try (PreparedStatement insert = writer.prepareStatement("""
                insert into events (id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata)
                select ?, 'volume', aggregate_id, max(sequence) + 1, date_trunc('milliseconds', now()), 'volume.updated', '1', ?, ?
                from events where aggregate_id = ? group by aggregate_id""")) {
            insert.setString(1, recorded.id().value());
            insert.setBytes(2, Json.write(recorded.event()));
            insert.setBytes(3, Json.write(EventMetadata.of(recorded)));
            insert.setString(4, info.id().value());
            assertThat(insert.executeUpdate()).isOne();
        }
        return recorded.id();
    }
}
