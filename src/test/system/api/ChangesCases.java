package system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static system.api.Api.SMALL;
import static system.api.Api.WAIT;
import static system.api.Api.assertHas;
import static system.api.Api.assertRefused;
import static system.api.Api.each;
import static system.api.Api.expect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.order.Order;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.AgentProxy;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Hold;
import system.harness.PlainHttp.Answer;
import system.harness.SharedCluster;
import system.harness.Together;

/** What every change has in common: waiting, repeating, pinning, giving a reason, and meeting other changes. */
public final class ChangesCases {
    private static final String DATA = "/v1/volumes/data";
    private static final int CALLERS = 12;

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_SMALL_NODES;

    private final Cluster cluster = SHARED.get();
    private final Api api = Api.of(cluster);

    @Test
    void aChangeIsAcceptedUntilItsOperationHasSucceededWithinAWait() {
        Hold creates = cluster.proxy().holdOrders(AgentProxy.ofType(Order.CreateReplica.class));
        Answer accepted = expect(202, api.send("PUT", DATA, SMALL));
        String operation = accepted.header("Location");
        assertThat(operation).isEqualTo("/v1/operations/" + accepted.at("/operation/id"));
        creates.await();

        assertHas(api.read(DATA), "{'state': 'creating', 'health': 'unknown'}");
        assertHas(api.read(DATA).at("/conditions/0"), "{'code': 'creating'}");
        assertHas(api.read(DATA).at("/replicas/0"), "{'state': 'creating'}");
        assertThat(expect(202, api.send("PUT", DATA + "?wait=100ms", SMALL)).at("/operation/state"))
                .isEqualTo("running");
        assertHas(
                api.read(operation + "?wait=100ms"),
                "{'state': 'running', 'waitingOn': 'create-replica on %s'}"
                        .formatted(api.get(DATA).at("/replicas/0/node")));
        assertRefused(
                api.send("POST", DATA + "/attach", "{'node': 'node-1'}"),
                409,
                "volume-busy",
                accepted.at("/operation/id"));

        creates.release();
        assertHas(api.read(operation + WAIT), "{'state': 'succeeded'}");
        expect(200, api.send("PUT", DATA + "?wait=0s", SMALL));
        expect(202, api.send("PUT", DATA, SMALL));
    }

    @Test
    void ofCallersThatNeedANewNameExactlyOneWinsAndOnlyItsOwnRetrySucceeds() {
        Api onlyNew = api.with("If-None-Match", "*");
        for (String path : List.of(DATA, DATA + "/snapshots/backup")) {
            String body = path.equals(DATA) ? SMALL : "";
            IntFunction<Answer> put =
                    caller -> onlyNew.with("Idempotency-Key", path + caller).send("PUT", path + WAIT, body);
            List<Answer> answers = Together.run(CALLERS, put);

            assertThat(answers)
                    .filteredOn(answer -> answer.status() != 200)
                    .hasSize(CALLERS - 1)
                    .allSatisfy(answer -> assertRefused(answer, 412, "precondition-failed", "is taken"));
            int winner = answers.stream().map(Answer::status).toList().indexOf(200);
            assertThat(expect(200, put.apply(winner)).at("/operation/id"))
                    .isEqualTo(answers.get(winner).at("/operation/id"));
            api.succeed("PUT", path, body);
        }
        assertThat(api.all(DATA + "/snapshots")).hasSize(1);
        assertRefused(api.with("If-None-Match", "yes").send("PUT", DATA, SMALL), 400, "invalid-value", "If-None-Match");
        assertRefused(onlyNew.send("DELETE", DATA, ""), 400, "unknown-field", "If-None-Match");
    }

    @Test
    void anOperationThatEndsOtherwiseIsAConflictThatNamesWhatOvertookIt() {
        api.succeed("PUT", DATA, SMALL);
        Hold engines = cluster.proxy().holdOrders(AgentProxy.ofType(Order.StartEngine.class));
        CompletableFuture<Answer> attach =
                CompletableFuture.supplyAsync(() -> api.send("POST", DATA + "/attach" + WAIT, "{'node': 'node-1'}"));
        engines.await();
        assertHas(api.read(DATA), "{'state': 'attaching'}");
        assertHas(api.read(DATA).get("attachment"), "{'node': 'node-1', 'uri': null}");

        String detach = api.succeed("POST", DATA + "/detach", "").get("id").asText();

        Answer conflict = expect(409, attach.join());
        assertThat(conflict.at("/operation/state")).isEqualTo("compensated");
        assertThat(conflict.at("/operation/reason/code")).isEqualTo("overtaken");
        assertThat(each(events(detach, "volume.detach-requested"), "/id"))
                .containsExactly(conflict.at("/operation/reason/eventId"));
    }

    @Test
    void aCreateCanBeCancelledButADetachOrADeleteCannot() {
        Hold creates = cluster.proxy().holdOrders(AgentProxy.ofType(Order.CreateReplica.class));
        String cancel = "/v1/operations/" + api.begin("PUT", DATA, SMALL) + "/cancel" + WAIT;
        creates.await();
        JsonNode cancelled = expect(200, api.send("POST", cancel, "")).json();
        assertHas(cancelled.get("operation"), "{'kind': 'create', 'state': 'compensated'}");
        assertThat(expect(200, api.send("POST", cancel, "{}".getBytes(UTF_8))).json())
                .isEqualTo(cancelled);
        expect(404, api.get(DATA));
        creates.release();

        String created = api.succeed("PUT", DATA, SMALL).get("id").asText();
        assertThat(expect(409, api.send("POST", "/v1/operations/" + created + "/cancel" + WAIT, ""))
                        .at("/operation/state"))
                .isEqualTo("succeeded");

        api.succeed("POST", DATA + "/attach", "{'node': 'node-1'}");
        assertUncancellable(Order.StopAttachment.class, "POST", DATA + "/detach", "detaching");
        assertUncancellable(Order.DeleteReplica.class, "DELETE", DATA, "deleting");
    }

    @Test
    void aRepeatedKeyReturnsTheFirstOperationEvenAfterTheVolumeHasMovedOn() {
        Api keyed = api.with("Idempotency-Key", "create once");
        JsonNode first = keyed.succeed("PUT", DATA, SMALL);
        api.succeed("DELETE", DATA, "");
        long events = cluster.server().database().decisionCount();

        assertThat(keyed.succeed("PUT", DATA, SMALL)).isEqualTo(first);
        assertRefused(keyed.send("PUT", DATA, "{'size': '2Mi'}"), 422, "idempotency-key-reused", "create once");
        assertRefused(keyed.send("DELETE", DATA, ""), 422, "idempotency-key-reused");
        expect(404, api.get(DATA));
        assertThat(cluster.server().database().decisionCount()).isEqualTo(events);
    }

    @Test
    void aKeyGoesByWhatARequestMeansAndARefusalDoesNotUseItUp() {
        Api keyed = api.with("Idempotency-Key", "label once");
        api.succeed("PUT", DATA, SMALL);
        assertRefused(keyed.send("PATCH", DATA, "{'size': '2Mi'}"), 409, "size-fixed");

        JsonNode first = keyed.succeed("PATCH", DATA, "{'labels': {'a': '1', 'b': '2'}}");
        assertThat(keyed.succeed("PATCH", DATA, "{'size': null, 'labels': {'b': '2', 'a': '1'}}"))
                .isEqualTo(first);
    }

    @Test
    void concurrentTwinsShareOneOperationThoughTheFirstMakesTheirETagStale() {
        api.succeed("PUT", DATA, SMALL);
        Api twin = api.with("Idempotency-Key", "twins")
                .with("If-Match", api.get(DATA).header("ETag"));

        List<JsonNode> operations =
                Together.run(CALLERS, unused -> twin.succeed("PATCH", DATA, "{'labels': {'a': '1'}}"));

        assertThat(Set.copyOf(operations)).hasSize(1);
    }

    @Test
    void concurrentRequestsThatShareAKeyButDifferLetOneThrough() {
        Api keyed = api.with("Idempotency-Key", "rivals");

        List<Answer> answers = Together.run(CALLERS, number -> keyed.send("PUT", DATA + number + WAIT, SMALL));

        assertOneWins(answers, lost -> assertRefused(lost, 422, "idempotency-key-reused"));
        assertThat(api.all("/v1/volumes")).hasSize(1);
    }

    @Test
    void ifMatchPinsTheRevisionOrTheIdentityAlone() {
        api.succeed("PUT", DATA, SMALL);
        Answer volume = api.get(DATA);
        assertThat(volume.header("ETag")).isEqualTo("\"" + volume.at("/id") + ":" + volume.at("/revision") + "\"");
        Api sameRevision = api.with("If-Match", volume.header("ETag"));
        Api sameVolume = api.with("If-Match", "\"" + volume.at("/id") + "\"");

        sameRevision.succeed("PATCH", DATA, "{'labels': {'a': '1'}}");
        assertEveryChangeIsRefused(sameRevision);
        sameVolume.succeed("DELETE", DATA, "");

        assertRefused(sameVolume.send("PUT", DATA, SMALL), 412, "precondition-failed");
        api.succeed("PUT", DATA, SMALL);
        assertEveryChangeIsRefused(sameVolume);
    }

    @Test
    void theETagStillMatchesAfterWorkThatHoldfastDidByItself() {
        api.succeed("PUT", DATA, SMALL);
        api.succeed("POST", DATA + "/attach", "{'node': 'node-2'}");
        api.succeed("PATCH", DATA, "{'replicaCount': 2}");
        cluster.volume("data").awaitHealthy();
        cluster.awaitNoLeaks();

        api.with("If-Match", api.get(DATA).header("ETag")).succeed("POST", DATA + "/detach", "");
        assertHas(api.read(DATA), "{'state': 'detached'}");
    }

    @Test
    void ofConcurrentChangesToOneRevisionOnlyOneIsMade() {
        Api pinned = api.with("If-Match", api.get("/v1/settings").header("ETag"));

        List<Answer> answers = Together.run(
                CALLERS,
                number ->
                        pinned.send("PATCH", "/v1/settings" + WAIT, "{'rebuildsPerNode': %d}".formatted(100 + number)));

        assertOneWins(answers, lost -> assertRefused(lost, 412, "precondition-failed"));
    }

    @Test
    void theReasonGoesOnTheOperationAndTheAuditTrail() {
        JsonNode create = api.with("Holdfast-Reason", "ticket 7: 100% + more").succeed("PUT", DATA, SMALL);
        assertHas(create, "{'note': 'ticket 7: 100% + more'}");
        assertThat(each(events(create.get("id").asText(), "operation.started"), "/data/note"))
                .containsExactly("ticket 7: 100% + more");

        for (String header : List.of("Größe", "UTF-8''Gr%C3%B6%C3%9Fe%00")) {
            Answer answer = RawHttp.send(cluster.server(), "PATCH " + DATA, List.of("holdfast-reason: " + header), "");
            assertThat(answer.at("/operation/note")).isEqualTo("Größe");
        }
    }

    @Test
    void concurrentCreatesOfOneNameJoinIfTheyAgree() {
        List<JsonNode> operations = Together.run(CALLERS, unused -> api.succeed("PUT", DATA, SMALL));

        assertThat(Set.copyOf(operations)).hasSize(1);
        assertThat(api.all("/v1/volumes")).hasSize(1);
    }

    @Test
    void ofConcurrentCreatesOfOneNameThatDifferOneWins() {
        List<Answer> answers = Together.run(
                CALLERS,
                number -> api.send("PUT", DATA + WAIT, "{'size': '%dMi', 'replicaCount': 2}".formatted(number + 1)));

        assertOneWins(answers, lost -> assertRefused(lost, 409, "name-taken"));
        assertThat(api.all("/v1/volumes")).hasSize(1);
    }

    @Test
    void ofCreatesThatAllSawTheLastRoomOneWinsAndTheRestAreUndone() throws SQLException {
        List<JsonNode> ended = createFourBeforeAnyReserves("{'size': '600Mi', 'replicaCount': 2}");

        assertThat(each(ended, "/state"))
                .containsExactlyInAnyOrder("succeeded", "compensated", "compensated", "compensated");
        assertThat(ended)
                .filteredOn(operation -> operation.hasNonNull("reason"))
                .allSatisfy(lost -> {
                    assertHas(lost.get("reason"), "{'code': 'no-room'}");
                    assertThat(lost.at("/reason/detail").asText()).contains("node-");
                    expect(404, api.get("/v1/volumes/" + lost.get("target").asText()));
                });
        assertThat(each(api.all("/v1/nodes"), "/reservedBytes")).containsOnly(Long.toString(600L << 20));
    }

    @Test
    void createsThatArriveBeforeAnyHasReservedItsSpaceAreStillSpreadOut() throws SQLException {
        List<JsonNode> ended = createFourBeforeAnyReserves("{'size': '400Mi', 'replicaCount': 1}");

        assertThat(each(ended, "/state")).containsOnly("succeeded");
        assertThat(each(api.all("/v1/nodes"), "/reservedBytes")).containsOnly(Long.toString(800L << 20));
    }

    private List<JsonNode> createFourBeforeAnyReserves(String body) throws SQLException {
        List<String> creates;
        try (Connection held = cluster.server().database().holdSagas()) {
            creates = Together.run(4, number -> api.begin("PUT", DATA + number, body));
            held.rollback();
        }
        return creates.stream()
                .map(id -> api.read("/v1/operations/" + id + WAIT))
                .toList();
    }

    private void assertUncancellable(Class<? extends Order> order, String method, String path, String state) {
        Hold hold = cluster.proxy().holdOrders(AgentProxy.ofType(order));
        String operation = "/v1/operations/" + api.begin(method, path, "");
        hold.await();
        assertThat(api.get(DATA).at("/state")).isEqualTo(state);
        assertRefused(api.send("POST", operation + "/cancel", ""), 409, "not-cancellable");
        hold.release();
        assertHas(api.read(operation + WAIT), "{'state': 'succeeded'}");
    }

    private void assertEveryChangeIsRefused(Api stale) {
        String replica = api.get(DATA).at("/replicas/0/id");
        long events = cluster.server().database().decisionCount();
        assertThat(List.of(
                        stale.send("PUT", DATA, SMALL),
                        stale.send("PATCH", DATA, "{'replicaCount': 2}"),
                        stale.send("POST", DATA + "/attach", "{'node': 'node-1'}"),
                        stale.send("POST", DATA + "/detach", ""),
                        stale.send("POST", DATA + "/salvage", "{'replicaId': '%s'}".formatted(replica)),
                        stale.send("DELETE", DATA + "/replicas/" + replica, ""),
                        stale.send("DELETE", DATA, "")))
                .allSatisfy(answer -> assertRefused(answer, 412, "precondition-failed", "If-Match"));
        assertThat(cluster.server().database().decisionCount()).isEqualTo(events);
    }

    private static void assertOneWins(List<Answer> answers, Consumer<Answer> loss) {
        assertThat(answers).filteredOn(answer -> answer.status() == 200).hasSize(1);
        assertThat(answers).filteredOn(answer -> answer.status() != 200).allSatisfy(loss);
    }

    private List<JsonNode> events(String operation, String type) {
        return api.all("/v1/events?operation=" + operation).stream()
                .filter(event -> event.get("type").asText().equals("dev.holdfast." + type + ".v1"))
                .toList();
    }
}
