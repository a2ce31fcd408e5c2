package system.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static system.api.Api.SMALL;
import static system.api.Api.WAIT;
import static system.api.Api.assertHas;
import static system.api.Api.assertRefused;
import static system.api.Api.each;
import static system.api.Api.expect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.value.Size;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.swagger.v3.parser.core.models.SwaggerParseResult;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.PlainHttp.Answer;
import system.harness.SharedCluster;
import system.harness.Volume;

/** Each route, and the fields that it answers with. */
final class RoutesIT {
    private static final String DATA = "/v1/volumes/data";

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(3)
            .capacity(Size.gibibytes(1))
            .agentFlags(node -> node.value().equals("node-3") ? List.of("--zone", "east", "--tag", "ssd") : List.of()));

    private final Cluster cluster = SHARED.get();
    private final Api api = Api.of(cluster);

    @Test
    void aNewVolumeIsDetachedAndHealthyWithThreeReplicasOnDistinctNodes() {
        JsonNode create = api.succeed("PUT", DATA, "{'size': '16Mi', 'labels': {'team': 'größe'}}");

        JsonNode volume = api.read(DATA);
        assertHas(volume, """
                {'name': 'data', 'labels': {'team': 'größe'}, 'sizeBytes': 16777216, 'requestedSizeBytes': 16777216,
                 'replicaCount': 3, 'state': 'detached', 'health': 'healthy', 'epoch': 0, 'attachment': null}""");
        assertThat(each(volume.get("replicas"), "/node")).containsExactlyInAnyOrder("node-1", "node-2", "node-3");
        assertThat(each(volume.get("replicas"), "/state")).containsOnly("in-sync");
        assertThat(each(volume.get("replicas"), "/id")).doesNotHaveDuplicates();
        assertThat(api.all("/v1/volumes"))
                .map(Volume::withoutMeasurements)
                .containsExactly(Volume.withoutMeasurements(volume));

        assertHas(create, "{'kind': 'create', 'target': 'data', 'actor': 'admin', 'reason': null, 'waitingOn': null}");
        assertThat(create.get("targetId")).isEqualTo(volume.get("id"));
        assertHas(create.at("/steps/0"), "{'name': 'create-replicas', 'state': 'finished'}");
        assertThat(Instant.parse(create.get("endedAt").asText()))
                .isAfterOrEqualTo(create.get("startedAt").asText());
        assertThat(api.read("/v1/operations/" + create.get("id").asText())).isEqualTo(create);
    }

    @Test
    void theSamePutAgainIsSafeHoweverItIsSpelledAndADifferentOneIsAConflict() {
        JsonNode first = api.succeed("PUT", DATA, "{'size': '1Mi'}");
        long events = cluster.server().database().eventCount();

        assertThat(api.succeed("PUT", "/v1/volumes/DATA", "{'size': 1048576, 'replicaCount': 3, 'labels': {}}"))
                .isEqualTo(first);
        assertRefused(api.send("PUT", DATA, "{'size': '2Mi'}"), 409, "name-taken", "1Mi", "PATCH");
        assertThat(cluster.server().database().eventCount()).isEqualTo(events);
    }

    @Test
    void aPatchChangesOnlyWhatItNames() {
        api.succeed("PUT", DATA, "{'size': '1Mi', 'replicaCount': 1, 'labels': {'a': '1'}}");

        assertHas(api.succeed("PATCH", DATA, "{'labels': {'b': '2'}, 'size': '1Mi'}"), "{'kind': 'update'}");
        assertHas(api.read(DATA), "{'labels': {'b': '2'}, 'replicaCount': 1}");

        api.succeed("PATCH", DATA, "{'replicaCount': 2}");
        cluster.volume("data").awaitHealthy();
        assertHas(api.read(DATA), "{'labels': {'b': '2'}, 'replicaCount': 2}");
        assertRefused(api.send("PATCH", DATA, "{'size': '2Mi'}"), 409, "size-fixed", "1Mi");
    }

    @Test
    void limitsAreKeptUntilAPatchReplacesBothAndRaiseNoEpoch() {
        String limited = "{'size': '1Mi', 'replicaCount': 1, 'limits': {'iops': 500, 'bytesPerSecond': '50MiB'}}";
        api.succeed("PUT", DATA, limited);
        api.succeed("PUT", DATA, limited);
        assertRefused(api.send("PUT", DATA, "{'size': '1Mi', 'replicaCount': 1}"), 409, "name-taken", "500 IOPS");
        api.succeed("POST", DATA + "/attach", "{'node': 'node-1'}");
        JsonNode epoch = api.read(DATA).get("epoch");

        api.succeed("PATCH", DATA, "{'labels': {'a': 'b'}}");
        assertHas(api.read(DATA), "{'limits': {'iops': 500, 'bytesPerSecond': 52428800}}");
        api.succeed("PATCH", DATA, "{'limits': {'iops': 20}}");
        assertHas(api.read(DATA), "{'limits': {'iops': 20, 'bytesPerSecond': null}, 'epoch': " + epoch + "}");
        assertThat(api.get("/v1/audit/why/data").body()).contains("limited to 20 IOPS");
        assertRefused(api.send("PATCH", DATA, "{'limits': {'iops': 9}}"), 400, "invalid-value", "9 IOPS");
        Await.until(
                "a sample of its I/O",
                () -> !api.read(DATA + "/io").get("samples").isEmpty());
    }

    @Test
    void anAttachmentHasAUriThatQemuOpensAndMovesOnlyWhenItIsNamed() {
        api.succeed("PUT", DATA, "{'size': '1Mi'}");
        JsonNode attach = api.succeed("POST", DATA + "/attach", "{'node': 'node-1'}");
        JsonNode before = api.read(DATA);
        String first = before.at("/attachment/id").asText();
        assertHas(before, "{'state': 'attached'}");
        qemuIo(before, "write -P 7 0 4k");

        assertThat(api.succeed("POST", DATA + "/attach", "{'node': 'Node-1'}")).isEqualTo(attach);
        assertRefused(
                api.send("POST", DATA + "/attach", "{'node': 'node-2'}"), 409, "volume-attached", "node-1", first);
        assertRefused(api.send("DELETE", DATA, ""), 409, "volume-attached", "node-1");

        api.succeed("POST", DATA + "/attach", "{'node': 'node-2', 'replaces': '%s'}".formatted(first));
        JsonNode moved = api.read(DATA);
        assertHas(moved.get("attachment"), "{'node': 'node-2'}");
        assertThat(moved.get("epoch").asLong())
                .isGreaterThan(before.get("epoch").asLong());
        qemuIo(moved, "read -P 7 0 4k");
        assertRefused(
                api.send("POST", DATA + "/attach", "{'node': 'node-3', 'replaces': '%s'}".formatted(first)),
                409,
                "attachment-changed",
                moved.at("/attachment/id").asText());
    }

    @Test
    void aLateDetachLeavesANewerAttachmentAlone() {
        api.succeed("PUT", DATA, SMALL);
        api.succeed("POST", DATA + "/attach", "{'node': 'node-1'}");
        String detachFirst = "{'attachmentId': '%s'}".formatted(api.get(DATA).at("/attachment/id"));
        assertHas(api.succeed("POST", DATA + "/detach", detachFirst), "{'kind': 'detach'}");
        assertHas(api.read(DATA), "{'state': 'detached', 'attachment': null}");

        api.succeed("POST", DATA + "/attach", "{'node': 'node-1'}");
        api.succeed("POST", DATA + "/detach", detachFirst);
        assertHas(api.read(DATA), "{'state': 'attached'}");
    }

    @Test
    void aChangeWithNothingToDoSucceeds() {
        api.succeed("PUT", DATA, SMALL);
        JsonNode before = api.read(DATA);

        api.succeed("POST", DATA + "/detach", "");
        api.succeed("PATCH", DATA, "{}");
        api.succeed(
                "POST",
                DATA + "/salvage",
                "{'replicaId': '%s'}".formatted(before.at("/replicas/0/id").asText()));
        api.succeed("PATCH", "/v1/settings", "{}");
        assertThat(Volume.withoutMeasurements(api.read(DATA))).isEqualTo(Volume.withoutMeasurements(before));

        JsonNode delete = api.succeed("DELETE", DATA, "");
        assertThat(api.succeed("DELETE", DATA, "")).isEqualTo(delete);
        assertRefused(api.get(DATA), 404, "volume-not-found", "data");
    }

    @Test
    void aRemovedReplicaIsRebuiltButTheLastOneStays() {
        api.succeed("PATCH", "/v1/settings", "{'rebuildsPerNode': 0}");
        api.succeed("PUT", DATA, "{'size': '1Mi', 'replicaCount': 2}");
        List<String> replicas = each(api.read(DATA).get("replicas"), "/id");

        JsonNode removal = api.succeed("DELETE", DATA + "/replicas/" + replicas.get(0), "");
        assertHas(removal, "{'kind': 'remove-replica', 'replicaId': '%s'}".formatted(replicas.get(0)));
        assertThat(api.succeed("DELETE", DATA + "/replicas/" + replicas.get(0), ""))
                .isEqualTo(removal);
        assertHas(api.read(DATA), "{'health': 'degraded'}");
        Await.until(
                "the volume to say why it waits",
                () -> api.get(DATA).at("/waitingOn").contains("rebuildsPerNode"));
        assertRefused(api.send("DELETE", DATA + "/replicas/" + replicas.get(1), ""), 409, "last-replica");

        api.succeed("PATCH", "/v1/settings", "{'rebuildsPerNode': 1}");
        cluster.volume("data").awaitHealthy();
        assertThat(each(api.read(DATA).get("replicas"), "/id"))
                .contains(replicas.get(1))
                .doesNotContain(replicas.get(0));
    }

    @Test
    void aRunningRebuildShowsOnItsVolumeItsNodeAndItsOperationAndCanBeCancelled() {
        api.succeed("PATCH", "/v1/settings", "{'rebuildMiBPerSecond': 1}");
        api.succeed("PUT", DATA, "{'size': '128Mi', 'replicaCount': 1}");
        api.succeed("POST", DATA + "/attach", "{'node': 'node-1'}");
        qemuIo(api.read(DATA), "write -P 7 0 128M");
        api.succeed("PATCH", DATA, "{'replicaCount': 2}");
        String rebuild =
                "/v1/operations/" + cluster.volume("data").awaitMidCopy().id();

        JsonNode operation = api.read(rebuild);
        JsonNode target = api.read(DATA).at("/replicas/1");
        assertHas(operation, "{'kind': 'rebuild', 'state': 'running', 'actor': 'holdfast', 'endedAt': null}");
        assertThat(operation.get("waitingOn").asText()).isEqualTo("copy-replica on node-1");
        assertHas(target, "{'state': 'rebuilding', 'id': %s}".formatted(operation.get("replicaId")));
        assertThat(target.at("/progress/copiedBytes").asLong()).isPositive();
        assertHas(api.read("/v1/nodes/" + target.get("node").asText()), "{'activeRebuilds': 1}");

        Answer cancelled = expect(200, api.send("POST", rebuild + "/cancel" + WAIT, ""));
        assertThat(cancelled.at("/operation/state")).isEqualTo("compensated");
        assertThat(cancelled.at("/operation/reason/code")).isEqualTo("cancelled");
    }

    @Test
    void nodesAreListedByNameWithWhatTheyHaveAndWhatIsPromised() {
        api.succeed("PUT", DATA, "{'size': '8Mi', 'replicaCount': 1, 'nodeTags': ['SSD']}");

        List<JsonNode> nodes = api.all("/v1/nodes?limit=2");
        assertThat(each(nodes, "/name")).containsExactly("node-1", "node-2", "node-3");
        assertThat(each(nodes, "/id")).doesNotHaveDuplicates();
        assertThat(each(nodes, "/reservedBytes")).containsExactly("0", "0", "8388608");
        assertThat(each(nodes, "/version")).allMatch(version -> version.matches("\\d+\\.\\d+\\.\\d+.*"));
        assertHas(api.read("/v1/nodes/NODE-3"), """
                {'name': 'node-3', 'state': 'active', 'reachable': true, 'cordoned': false, 'capacityBytes': 1073741824,
                 'reservedBytes': 8388608, 'activeRebuilds': 0, 'zone': 'east', 'tags': ['ssd']}""");
    }

    @Test
    void settingsStartAtTheirDefaultsAndChangeOneByOne() {
        assertHas(api.read("/v1/settings"), """
                {'rebuildsPerNode': 5, 'rebuildMiBPerSecond': 0, 'replenishAfterSeconds': 600, 'overProvisionPercent': 100}""");
        String tooLarge = "{'size': '2Gi'}";
        assertRefused(api.send("PUT", DATA, tooLarge), 409, "no-room", "overProvisionPercent");

        assertHas(
                api.succeed("PATCH", "/v1/settings", "{'overProvisionPercent': 200}"),
                "{'kind': 'settings', 'target': 'cluster'}");
        assertHas(api.read("/v1/settings"), "{'rebuildsPerNode': 5, 'overProvisionPercent': 200}");
        api.succeed("PUT", DATA, tooLarge);
    }

    @Test
    void pagesGiveEachItemOnceAndInOrderWhateverTheLimit() {
        List.of("b", "a.b", "a-b", "9").forEach(name -> api.succeed("PUT", "/v1/volumes/" + name, SMALL));

        for (int limit : List.of(1, 3, 4, 5000)) {
            assertThat(each(api.all("/v1/volumes?limit=" + limit), "/name")).containsExactly("9", "a-b", "a.b", "b");
        }
        assertHas(api.read("/v1/volumes?limit=4"), "{'next': null}");
        assertThat(api.read("/v1/volumes?limit=3").get("items")).hasSize(3);
        assertThat(api.all("/v1/operations?limit=3")).isEqualTo(api.all("/v1/operations?limit=1000"));
        assertThat(api.all("/v1/events?volume=a-b&limit=2")).isEqualTo(api.all("/v1/events?volume=a-b"));
        assertThat(each(api.read("/v1/events?volume=&after=2&limit=2").get("items"), "/position"))
                .containsExactly("3", "4");
        assertHas(api.read("/v1/events?after=999999999"), "{'items': [], 'next': null}");
    }

    @Test
    void aNameCoversEveryVolumeThatEverHadIt() {
        String first =
                api.succeed("PUT", "/v1/volumes/reused", SMALL).get("targetId").asText();
        api.succeed("DELETE", "/v1/volumes/reused", "");
        api.succeed("PUT", "/v1/volumes/reused-not", SMALL);
        String second = api.succeed("PUT", "/v1/volumes/reused", "{'size': '2Mi'}")
                .get("targetId")
                .asText();

        assertThat(second).isNotEqualTo(first);
        List<JsonNode> operations = api.all("/v1/operations?volume=reused");
        assertThat(each(operations, "/kind")).containsExactly("create", "delete", "create");
        assertThat(each(operations, "/targetId")).containsExactly(first, first, second);
        assertThat(each(api.all("/v1/events?volume=Reused"), "/aggregateId"))
                .containsOnly(first, second, "name:reused");
        assertThat(api.all("/v1/events?volume=never")).isEmpty();
    }

    @Test
    void theOpenApiDocumentIsValidAndListsThePublicRoutes() {
        SwaggerParseResult parsed =
                new OpenAPIV3Parser().readContents(api.http().get("/q/openapi").body());
        JsonNode document = api.http().get("/q/openapi?format=json").json();

        assertThat(parsed.getMessages()).isEmpty();
        assertThat(document.findValuesAsText("$ref"))
                .allMatch(reference -> !document.at(reference.substring(1)).isMissingNode());
        assertThat(parsed.getOpenAPI().getPaths().keySet())
                .contains("/v1/volumes/{name}")
                .allMatch(path -> path.startsWith("/v1/"));
        assertThat(parsed.getOpenAPI().getPaths().values().stream().flatMap(path -> path.readOperations().stream()))
                .extracting(operation -> operation.getOperationId())
                .doesNotContainNull()
                .doesNotHaveDuplicates();
    }

    @Test
    void anAnswerThatDiffersFromTheOpenApiDocumentIsNoticed() {
        Answer real = api.get("/v1/nodes");

        for (String wrong : List.of("\"state\":null", "\"state\":\"ACTIVE\"", "\"state\":\"active\",\"extra\":1")) {
            Answer changed = new Answer(200, real.headers(), real.body().replace("\"state\":\"active\"", wrong));
            assertThatThrownBy(() -> api.contract().checkAnswer("GET", "/v1/nodes", changed))
                    .hasMessageContaining("where OpenAPI differs");
        }
    }

    private void qemuIo(JsonNode volume, String command) {
        cluster.sandbox()
                .run(
                        "qemu-io",
                        "-f",
                        "raw",
                        "-c",
                        command,
                        volume.at("/attachment/uri").asText());
    }
}
