package system.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static system.api.Api.SMALL;
import static system.api.Api.WAIT;
import static system.api.Api.assertHas;
import static system.api.Api.assertRefused;
import static system.api.Api.expect;

import dev.holdfast.api.agent.AgentProtocol;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.PlainHttp;
import system.harness.PlainHttp.Answer;
import system.harness.SharedCluster;

/** Bad input and wrong tokens get a problem document with the cause and the fix. Nothing here changes anything. */
public final class RefusalsCases {
    private static final String DATA = "/v1/volumes/data";
    private static final String NEW = "/v1/volumes/new";
    private static final String NO_SUCH = "-00000000000000000000";
    private static final int BODY_LIMIT = 65_536;

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_SMALL_NODES;

    private final Cluster cluster = SHARED.get();
    private final Api api = Api.of(cluster);
    private String create;
    private long events;

    @BeforeEach
    void createAVolume() {
        create = api.succeed("PUT", DATA, SMALL).get("id").asText();
        events = cluster.server().database().decisionCount();
    }

    @AfterEach
    void requireNoNewEvent() {
        assertThat(cluster.server().database().decisionCount()).as("events").isEqualTo(events);
    }

    @Test
    void aBodyThatIsNotOneJsonObjectIsMalformed() {
        assertRefused(put("{'size':\n '1Gi'"), 400, "malformed-request", "line 2", "end-of-input");
        assertRefused(put("{'size': '1Gi',}"), 400, "malformed-request", "column 16");
        assertRefused(put("size=1Gi"), 400, "malformed-request", "double quotes");
        assertRefused(put("{'size': '1Gi'} {}"), 400, "malformed-request", "Trailing");
        assertRefused(put("{'size': '1Gi', 'size': '2Gi'}"), 400, "malformed-request", "Duplicate", "size");
        assertRefused(put("[]"), 400, "malformed-request", "array");
        assertRefused(
                api.send("PUT", NEW, "{\"size\": \"größe\"}".getBytes(ISO_8859_1)), 400, "malformed-request", "UTF-8");
    }

    @Test
    void anUnknownFieldOrParameterIsNamedBesideTheKnownOnes() {
        assertRefused(put("{'size': '1Gi', 'replicas': 2}"), 400, "unknown-field", "'replicas'", "replicaCount");
        assertRefused(put("{'Size': '1Gi'}"), 400, "unknown-field", "'Size'", "size");
        assertRefused(api.send("POST", DATA + "/detach", "{'id': 'x'}"), 400, "unknown-field", "attachmentId");
        assertRefused(api.send("PATCH", "/v1/settings", "{'rebuilds': 1}"), 400, "unknown-field", "rebuildsPerNode");
        assertRefused(api.send("DELETE", DATA + "?wiat=1s", ""), 400, "unknown-field", "'wiat'", "wait");
        assertRefused(api.get("/v1/events?Volume=data"), 400, "unknown-field", "'Volume'", "volume");
    }

    @Test
    void aBadValueIsNamedWithWhatWouldDo() {
        assertRefused(put(""), 400, "invalid-value", "'size' is missing", "10Gi");
        assertRefused(put("{'size': 'ten'}"), 400, "invalid-size", "'ten'", "10Gi");
        assertRefused(put("{'size': '1,5Gi'}"), 400, "invalid-size", "1.5Gi");
        assertRefused(put("{'size': 10}"), 400, "invalid-size", "10 bytes", "unit");
        assertRefused(put("{'size': -1}"), 400, "invalid-size", "'-1'");
        assertRefused(put("{'size': '65Ti'}"), 400, "invalid-size", "64Ti");
        assertRefused(put("{'size': '1Mi', 'replicaCount': 0}"), 400, "invalid-value", "replicaCount", "1 to 9");
        assertRefused(put("{'size': '1Mi', 'replicaCount': ''}"), 400, "invalid-value", "replicaCount", "whole number");
        assertRefused(put("{'size': '1Mi', 'labels': {'a': '\\u0000'}}"), 400, "invalid-value", "control characters");
        assertRefused(api.send("PATCH", DATA, "{'labels': {'a': null}}"), 400, "invalid-value", "'a'");
        assertRefused(api.send("PATCH", DATA, "{'nodeTags': [null]}"), 400, "invalid-value", "null");
        assertRefused(api.send("POST", DATA + "/attach", "{}"), 400, "invalid-value", "'node' is missing");
        assertRefused(api.send("POST", DATA + "/detach", "{'attachmentId': ''}"), 400, "invalid-id", "att-");
        assertRefused(api.send("PATCH", "/v1/settings", "{'rebuildsPerNode': -1}"), 400, "invalid-value", "0 to 1000");
    }

    @Test
    void aBadParameterOrHeaderStopsTheChange() {
        assertRefused(api.send("DELETE", DATA + "?wait=soon", ""), 400, "invalid-value", "'soon'", "30s");
        assertRefused(api.send("DELETE", DATA + "?wait=1s&wait=2s", ""), 400, "invalid-value", "more than once");
        assertRefused(api.get("/v1/volumes?limit=0"), 400, "invalid-value", "limit");
        assertRefused(api.get("/v1/events?after=-1"), 400, "invalid-value", "after");
        assertRefused(deleteWith("Idempotency-Key", "k".repeat(256)), 400, "invalid-value", "255");
        assertRefused(deleteWith("Idempotency-Key", ""), 400, "invalid-value", "Idempotency-Key");
        assertRefused(deleteWith("If-Match", ""), 400, "invalid-value", "If-Match");
        assertRefused(deleteWith("If-Match", "null"), 412, "precondition-failed", "'null'");
        assertRefused(deleteWith("Holdfast-Reason", "r".repeat(30_000)), 400, "invalid-value", "1000");
    }

    @Test
    void aBadNameOrUrlIsRefusedWhereverItAppears() {
        for (String name : List.of(
                "a_b", "-a", "a%20b", "a%00", "%FF", "..%2Fx", "gr%C3%B6%C3%9Fe", "a".repeat(64), "a".repeat(9000))) {
            assertRefused(api.send("PUT", "/v1/volumes/" + name, SMALL), 400, "invalid-name", "1 to 63");
            assertRefused(api.get("/v1/nodes/" + name), 400, "invalid-name", "node name");
            assertRefused(api.get("/v1/events?volume=" + name), 400, "invalid-name", "volume name");
        }
        assertRefused(api.get("/v1/volumes?after=%00"), 400, "invalid-value", "after");
        assertRefused(api.get("/v1/volumes?%00=1"), 400, "unknown-field");
        assertRefused(api.get("/v1/operations/%00"), 400, "invalid-id", "op-");
        for (String url :
                List.of("/v1/volumes/100%", "/v1/volumes/{name}", "/v1/events?volume=%zz", "/v1/volumes/a\0b")) {
            assertRefused(RawHttp.send(cluster.server(), "GET " + url, List.of(), ""), 400, "malformed-request", "URL");
        }
    }

    @Test
    void aPathIsNeverCutShortToThatOfAVolume() {
        assertRefused(api.send("DELETE", DATA + ";old", ""), 400, "malformed-request", "';'");
        assertRefused(api.send("DELETE", DATA + "/replicas/..", ""), 400, "malformed-request", "'..'");
        assertRefused(api.send("DELETE", DATA + "/replicas/%2e%2E", ""), 400, "malformed-request", "'..'");
    }

    @Test
    void whatDoesNotExistIsNamed() {
        assertRefused(
                api.send("POST", DATA + "/attach", "{'node': 'node-9'}"), 404, "node-not-found", "node-9", "node list");
        assertRefused(api.get("/v1/nodes/node-9"), 404, "node-not-found", "node-9");
        assertRefused(api.send("PATCH", NEW, "{}"), 404, "volume-not-found", "new");
        assertRefused(api.send("DELETE", NEW, ""), 404, "volume-not-found", "new");
        assertRefused(api.send("DELETE", DATA + "/replicas/rep" + NO_SUCH, ""), 404, "replica-not-found", NO_SUCH);
        assertRefused(api.get("/v1/operations/op" + NO_SUCH + WAIT), 404, "operation-not-found", NO_SUCH);
        assertRefused(api.send("POST", "/v1/operations/op" + NO_SUCH + "/cancel", ""), 404, "operation-not-found");
        assertRefused(api.get("/v1/volume"), 404, "route-not-found", "/v1/volume", "/q/openapi");
        assertRefused(api.send("POST", "/v1/volumes", SMALL), 405, "method-not-allowed", "POST");
    }

    @Test
    void noRoomListsEachNodeAndWhy() {
        Answer tooLarge = put("{'size': '1Gi', 'replicaCount': 2}");
        assertRefused(tooLarge, 409, "no-room", "node-1: only 1023Mi free", "node-2: fits", "add a node");
        assertThat(tooLarge.at("/retryable")).isEqualTo("true");
        assertRefused(put("{'size': '1Mi'}"), 409, "no-room", "3 replicas", "there are 2");
        assertRefused(
                put("{'size': '1Mi', 'replicaCount': 1, 'nodeTags': ['ssd']}"),
                409,
                "no-room",
                "node-1: lacks the tags [ssd]",
                "node-2: lacks the tags [ssd]");
    }

    @Test
    void aBodyPastTheLimitsIsRefusedWithTheLimit() {
        assertIsTheSameCreate(api.send("PUT", DATA, SMALL + " ".repeat(BODY_LIMIT - SMALL.length())));
        assertRefused(put(" ".repeat(BODY_LIMIT + 1)), 413, "body-too-large", "65536");
        assertRefused(put(" ".repeat(8 << 20)), 413, "body-too-large", "65536");
        String chunks = "%x\r\n%s\r\n0\r\n\r\n".formatted(BODY_LIMIT + 1, " ".repeat(BODY_LIMIT + 1));
        assertRefused(
                RawHttp.send(cluster.server(), "PUT " + NEW, List.of("Transfer-Encoding: chunked"), chunks),
                413,
                "body-too-large");
        assertRefused(put("{'labels': " + "[".repeat(50_000)), 400, "malformed-request", "16 levels");
    }

    @Test
    void acceptAndContentTypeMakeNoDifference() {
        for (String type : List.of(
                "text/html",
                "application/xml",
                "application/x-www-form-urlencoded",
                "multipart/form-data",
                "json",
                ";;;",
                "")) {
            Api odd = api.with("Accept", type).with("Content-Type", type);
            assertIsTheSameCreate(odd.send("PUT", DATA, SMALL));
            assertHas(odd.read(DATA), "{'name': 'data'}");
            assertRefused(odd.get(NEW), 404, "volume-not-found");
        }
    }

    @Test
    void aBodyMeansTheSameHoweverAnEditorSavedIt() {
        String body = "{\r\n\t\"size\": \" 1 MIB \",\r\n\t\"replicaCount\": \"1\"\r\n}\r\n";

        assertIsTheSameCreate(api.send("PUT", DATA, body.getBytes(UTF_8)));
        assertIsTheSameCreate(api.send("PUT", DATA, ("\uFEFF" + body).getBytes(UTF_8)));
        assertIsTheSameCreate(api.send("PUT", DATA, body.getBytes(UTF_16)));
    }

    @Test
    void everyRouteTakesTheTokenOfItsOwnRoleOnly() {
        String admin = cluster.server().token();
        String join = expect(200, api.send("POST", "/v1/join-tokens", "")).at("/token");
        String node = nodeCredential();

        api.http()
                .get("/q/openapi?format=json")
                .json()
                .get("paths")
                .properties()
                .forEach(route -> {
                    String path = route.getKey().replace("{id}", create).replaceAll("\\{\\w+}", "data");
                    route.getValue()
                            .fieldNames()
                            .forEachRemaining(
                                    method -> assertClosed(method.toUpperCase(Locale.ROOT), path, join, node));
                });
        assertClosed("POST", AgentProtocol.JOIN, admin, node);
        for (String route : List.of("hello", "heartbeat", "orders", "results", "findings", "inventory")) {
            assertClosed("POST", "/agent/v1/" + route, admin, join);
        }
        expect(204, api.http().as(node).send("POST", AgentProtocol.HEARTBEAT, "{\"copies\": []}"));
        expect(200, api.with("authorization", "bearer " + admin).get(DATA));
    }

    @Test
    void aJoinTokenTakesOverNoMemberAndExpires() {
        PlainHttp joiner = api.http().as(api.send("POST", "/v1/join-tokens", "").at("/token"));
        String join = "{\"nodeId\": \"%s\", \"name\": \"node-1\", \"version\": \"0.4.0\", \"credential\": \""
                + "c".repeat(32) + "\"}";
        String member = api.get("/v1/nodes/node-1").at("/id");

        assertRefused(
                joiner.send("POST", AgentProtocol.JOIN, join.replace("%s", member)),
                403,
                "forbidden",
                "already joined");
        assertRefused(joiner.send("POST", AgentProtocol.JOIN, join.replace("%s", "node" + NO_SUCH)), 409, "name-taken");
        expect(401, api.http().as("c".repeat(32)).send("POST", AgentProtocol.HEARTBEAT, "{}"));

        cluster.server()
                .database()
                .column("update credentials set expires_at = now() where role = 'join' returning id");
        assertRefused(joiner.send("POST", AgentProtocol.JOIN, "{}"), 401, "unauthenticated", "expired");
    }

    private void assertClosed(String method, String path, String... otherRoles) {
        PlainHttp anonymous = new PlainHttp(cluster.server().url(), Map.of());
        Answer unnamed = anonymous.send(method, path, "");
        assertRefused(unnamed, 401, "unauthenticated", "no bearer token");
        assertThat(unnamed.header("WWW-Authenticate")).isEqualTo("Bearer");
        assertRefused(anonymous.as("wrong").send(method, path, ""), 401, "unauthenticated", "unknown");
        for (String token : otherRoles) {
            assertRefused(anonymous.as(token).send(method, path, ""), 403, "forbidden", "role");
        }
    }

    private String nodeCredential() {
        return Api.json(FileTree.text(cluster.node(1).directory().resolve("node.json")))
                .get("credential")
                .asText();
    }

    private void assertIsTheSameCreate(Answer answer) {
        assertThat(expect(202, answer).at("/operation/id")).isEqualTo(create);
    }

    private Answer put(String body) {
        return api.send("PUT", NEW, body);
    }

    private Answer deleteWith(String header, String value) {
        return api.with(header, value).send("DELETE", DATA, "");
    }
}
