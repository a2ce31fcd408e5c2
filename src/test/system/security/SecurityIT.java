package system.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.TokenRequest;
import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.http.WhoAmI;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.host.tls.Pin;
import dev.holdfast.host.tls.TlsFailure;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.PlainHttp.Answer;
import system.harness.Ports;
import system.harness.Sandbox;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Tokens, roles and secrets, on a cluster whose agents use HTTPS and encrypt NBD. */
final class SecurityIT {
    private static final Issuer ISSUER = new Issuer();
    private static final int TLS_PORT = Ports.free();
    private static final URI HTTPS = URI.create("https://" + Ports.LOOPBACK + ":" + TLS_PORT);
    private static final List<String> USERS = List.of("viewer", "operator", "admin");

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(2)
            .serverFlags(
                    "--tls-port=" + TLS_PORT,
                    "--oidc-issuer=" + ISSUER.url(),
                    "--oidc-audience=" + Issuer.AUDIENCE,
                    "--oidc-role-claim=access.groups",
                    "--oidc-role=viewer=staff,operator=dev",
                    "--oidc-role=admin=storage")
            .agentRoute(plain -> HTTPS)
            .agentFlags(node -> List.of("--nbd-tls=on")));

    private final Cluster cluster = SHARED.get();
    private final PlainHttp admin = cluster.server().http();

    @AfterAll
    static void stopIssuer() {
        ISSUER.close();
    }

    /** Each request is malformed or names nothing, so one that is let in changes nothing either. */
    @Test
    void everyRouteLetsInExactlyTheRolesThatTheManualGivesIt() throws IOException {
        Map<String, String> roles = Routes.documentedRoles();
        assertThat(roles.keySet())
                .as("the routes in docs/reference/api.md")
                .containsExactlyInAnyOrderElementsOf(Routes.declared());
        Map<String, String> tokens = new HashMap<>(Map.of(
                "node",
                cluster.node(1).credential(),
                "join",
                cluster.api().createJoinToken().token(),
                "nobody",
                "0".repeat(48)));
        USERS.forEach(role -> tokens.put(role, issue("walk-" + role, role)));
        long decisions = cluster.server().database().decisionCount();

        List<String> wrong = new ArrayList<>();
        roles.forEach((route, needed) -> tokens.forEach((role, token) -> {
            String[] parts = route.split(" ", 2);
            String path = parts[1].replaceAll("\\{[^}]*}", "_") + "?wait=x&ttl=x&after=x&from=x";
            int status = admin.as(token)
                    .send(parts[0], path, parts[0].equals("GET") ? "" : "[")
                    .status();
            boolean allowed =
                    role.equals(needed) || (USERS.contains(needed) && USERS.indexOf(role) > USERS.indexOf(needed));
            if (allowed
                    ? status == 401 || status == 403 || status >= 500
                    : status != (role.equals("nobody") ? 401 : 403)) {
                wrong.add(route + " answers " + status + " to " + role);
            }
        }));

        assertThat(wrong).isEmpty();
        assertThat(cluster.server().database().decisionCount()).isEqualTo(decisions);
    }

    @Test
    void aNamedTokenIsTheActorOfWhatItDoesUntilItIsRevoked() throws IOException {
        JsonNode made = Json.MAPPER.readTree(cluster.cli(
                        "token",
                        "create",
                        "CI",
                        "--role",
                        "Operator",
                        "--ttl",
                        "90d",
                        "--reason",
                        "builds",
                        "-o",
                        "json")
                .succeed());
        String token = made.path("token").asText();
        HoldfastClient ci = new HoldfastClient(HTTPS, token);
        assertThat(ci.tokens().whoami()).isEqualTo(new WhoAmI(new Actor("token:ci"), "operator"));
        assertThat(Cluster.refusalOf(() -> issue("ci", "viewer"))).isEqualTo("name-taken");
        assertThat(Cluster.refusalOf(() -> issue("other", "node"))).isEqualTo("invalid-value");
        assertThat(cluster.api().tokens().list())
                .extracting(info -> info.name().value().replaceFirst("-[0-9a-f]{8}$", ""), TokenInfo::role)
                .contains(tuple("ci", "operator"), tuple("admin", "admin"), tuple("join", "join"));

        assertThat(admin.as(token)
                        .send("PUT", "/v1/volumes/built?wait=2m", "{\"size\": \"1Mi\", \"replicaCount\": 1}")
                        .at("/operation/actor"))
                .isEqualTo("token:ci");
        assertThat(events("actor=token:ci").findValuesAsText("type"))
                .anyMatch(type -> type.contains("volume.create-requested"));
        String cordon =
                admin.send("POST", "/v1/nodes/node-1/uncordon?wait=2m", "").at("/operation/id");
        assertThat(admin.as(token)
                        .send("POST", "/v1/operations/" + cordon + "/cancel", "")
                        .status())
                .isEqualTo(403);

        try (InputStream stream = follow(token)) {
            cluster.api().tokens().revoke(new TokenName("ci"), "leaked");
            assertThat(Cluster.refusalOf(ci::volumes)).isEqualTo("unauthenticated");
            assertThat(CompletableFuture.runAsync(() -> Unchecked.run(stream::readAllBytes)))
                    .failsWithin(Await.PATIENCE)
                    .withThrowableOfType(ExecutionException.class);
        }
        assertThat(Cluster.refusalOf(() -> cluster.api().tokens().revoke(new TokenName("ci"), null)))
                .isEqualTo("token-not-found");
        assertThat(events("type=token.issued,token.revoked")
                        .valueStream()
                        .filter(event -> event.at("/data/name").asText().equals("ci")))
                .extracting(
                        event -> event.path("actor").asText(),
                        event -> event.at("/data/note").asText())
                .containsExactly(tuple("admin", "builds"), tuple("admin", "leaked"));

        PlainHttp brief = admin.as(cluster.api()
                .tokens()
                .create(new TokenRequest(new TokenName("brief"), "viewer", "1s"), null)
                .token());
        Await.until("the token to expire", () -> brief.get("/v1/whoami").status() == 401);
    }

    @Test
    void anOidcTokenHasTheRoleOfItsClaimWhileItsKeyAudienceAndTimeHold() {
        String dev = ISSUER.sign(ISSUER.claims("Dev-1", "other", "staff", "dev"));
        ISSUER.away = true;
        assertThat(whoami(dev).status()).isEqualTo(503);
        ISSUER.away = false;
        Await.until("the issuer to be tried again", () -> whoami(dev).status() == 200);
        assertThat(whoami(dev).at("/role")).isEqualTo("operator");
        assertThat(whoami(ISSUER.sign(ISSUER.claims("admin", "staff"))).body())
                .isEqualTo("{\"actor\":\"oidc:admin\",\"role\":\"viewer\"}");
        assertThat(whoami(ISSUER.sign(ISSUER.claims("guest", "admin", "holdfast-admin")))
                        .status())
                .isEqualTo(403);
        assertThat(admin.as(dev)
                        .send("PUT", "/v1/volumes/mine?wait=2m", "{\"size\": \"1Mi\", \"replicaCount\": 1}")
                        .status())
                .isEqualTo(200);
        assertThat(events("actor=oidc:Dev-1")).isNotEmpty();

        Supplier<JWTClaimsSet.Builder> good = () -> ISSUER.claims("ops", "storage");
        assertThat(whoami(ISSUER.sign(good.get())).at("/role")).isEqualTo("admin");
        for (String type :
                List.of("JWT", "application/jwt", "at+jwt", "at+JWT", "application/at+jwt", "Application/AT+JWT")) {
            assertThat(whoami(ISSUER.signAs(type, good.get())).status())
                    .as(type)
                    .isEqualTo(200);
        }
        assertThat(whoami(ISSUER.signAs("logout+jwt", good.get())).status()).isEqualTo(401);
        Map.of(
                        "audience",
                        ISSUER.sign(good.get().audience("another")),
                        "no audience",
                        ISSUER.sign(good.get().audience((String) null)),
                        "issuer",
                        ISSUER.sign(good.get().issuer(ISSUER.url() + "2")),
                        "expired",
                        ISSUER.sign(good.get().expirationTime(Issuer.in(Duration.ofMinutes(-1)))),
                        "endless",
                        ISSUER.sign(good.get().expirationTime(null)),
                        "early",
                        ISSUER.sign(good.get().notBeforeTime(Issuer.in(Duration.ofMinutes(5)))),
                        "two lines",
                        ISSUER.sign(good.get().subject("ops\nadmin")),
                        "another key",
                        ISSUER.sign(good.get(), Issuer.newKey()),
                        "unsigned",
                        new PlainJWT(good.get().build()).serialize(),
                        "garbled",
                        "a.b.c")
                .forEach((flaw, token) ->
                        assertThat(whoami(token).status()).as(flaw).isEqualTo(401));

        ISSUER.rotate();
        String fresh = ISSUER.sign(good.get());
        Await.until("the new key to be fetched", () -> whoami(fresh).status() == 200);
        Await.until("the old key to be refused", () -> whoami(dev).status() == 401);
        ISSUER.away = true;
        assertThat(whoami(fresh).status()).isEqualTo(200);
    }

    @Test
    void aClientSendsItsTokenOnlyToAServerThatItsFingerprintOrCaFileVouchesFor() {
        String token = cluster.server().token();
        String bare = Pin.secretOf(token);
        assertThat(new HoldfastClient(HTTPS, token).nodes()).hasSize(2);
        for (String unproved : List.of(bare, new Pin("0".repeat(64)).onto(token))) {
            assertThatThrownBy(() -> new HoldfastClient(HTTPS, unproved).nodes())
                    .hasCauseInstanceOf(TlsFailure.class)
                    .hasMessageContaining("--ca-file");
        }
        assertThatThrownBy(() -> new HoldfastClient(
                                URI.create(admin.server().toString().replace("http", "https")), token)
                        .nodes())
                .hasMessageContaining("does not speak TLS");

        Path ca = cluster.server().directory().resolve("ca.pem");
        assertThat(cluster.sandbox()
                        .start(
                                "whoami",
                                Sandbox.holdfast("whoami", "--ca-file", ca),
                                Map.of("HOLDFAST_URL", HTTPS.toString(), "HOLDFAST_TOKEN", bare))
                        .succeed())
                .contains("admin");
        assertThat(cluster.sandbox().run("curl", "-sS", "--noproxy", "*", "--cacert", ca, HTTPS + "/q/health/live"))
                .contains("UP");
    }

    @Test
    void aNodesCredentialCannotAnswerOrReportForAnother() {
        Volume volume = cluster.createVolume("theirs", Size.mebibytes(1), 2);
        volume.attach(cluster.node(2));
        VolumeInfo before = volume.info();
        AgentClient first = new AgentClient(admin.server(), cluster.node(1).credential());
        AgentClient second = new AgentClient(admin.server(), cluster.node(2).credential());
        KeyProtocol.Report empty = new KeyProtocol.Report(null, null, false, List.of(), List.of());
        KeyProtocol.Keys keys = first.nbdKey(new KeyProtocol.Ask("0.4.0", true, null, true, empty))
                .keys();
        assertThat(keys.peers()).hasSize(2);
        assertThat(keys.shared()).isNull();
        KeyProtocol.Report current = new KeyProtocol.Report(keys.digest(), keys.stage(), false, List.of(), List.of());
        assertThat(Json.text(first.nbdKey(new KeyProtocol.Ask("0.4.0", true, null, true, current))))
                .hasSizeLessThan(60);
        assertThat(first.nbdKey(new KeyProtocol.Ask("0.4.0", false, null, true, empty)))
                .isEqualTo(KeyProtocol.Answer.waitingFor("This agent has to reach the server by https first."));
        cluster.node(2).kill();
        first.report(new Finding.FrontendLost(before.id(), before.attachment().id(), before.epoch()));
        assertThat(volume.info().state()).isEqualTo(VolumeState.ATTACHED);
        AgentProtocol.IoReport counted = new AgentProtocol.IoReport(
                0, List.of(new AgentProtocol.VolumeCounters(before.id(), new IoCounters(1, 1, 1, 1, 1, 1, 1, 1))));
        assertThat(first.report(counted).volumes()).isEmpty();
        assertThat(second.report(counted).volumes()).hasSize(1);

        OperationInfo detach = volume.beginDetach();
        AgentProtocol.Poll now = new AgentProtocol.Poll(List.of(), 0, null, 0);
        AgentProtocol.Delivery order = Await.until(
                        "node-2's order", () -> second.poll(now).orders(), orders -> !orders.isEmpty())
                .get(0);
        assertThat(first.poll(now).orders()).doesNotContain(order);
        first.answer(new AgentProtocol.Result(
                order.id(), before.id(), order.order().epoch(), new Outcome.Stopped(true, List.of()), null, null));
        assertThat(second.poll(now).orders()).contains(order);
        assertThat(Cluster.refusalOf(() -> new AgentClient(
                                admin.server(), cluster.api().createJoinToken().token())
                        .join(new AgentProtocol.Join(
                                order.nodeId(), cluster.node(2).name(), "c".repeat(64), "development"))))
                .isEqualTo("forbidden");

        // It has to find the server by the fingerprint that it kept.
        Path join = cluster.sandbox().root().resolve("join.token");
        String joinToken = FileTree.text(join);
        FileTree.delete(join);
        cluster.node(2).start();
        cluster.succeed(detach);
        Unchecked.run(() -> Files.writeString(join, joinToken));
    }

    @Test
    void noSecretIsRecordedOrAmongArgumentsAndNoNameOrLabelReachesAPathOrAProcess() throws IOException {
        String named = issue("secretive", "admin");
        String jwt = new PlainJWT(ISSUER.claims("ops", "storage").build()).serialize();
        Volume volume = cluster.createVolume("guarded", Size.mebibytes(8), 2);
        String label = "$(touch pwned)`x`,file=/x\"}';../<b>";
        assertThat(admin.send(
                                "PATCH",
                                "/v1/volumes/guarded?wait=2m",
                                Json.write(Map.of("labels", Map.of("note", label))))
                        .status())
                .isEqualTo(200);
        volume.attach(cluster.node(1));
        cluster.sandbox()
                .run(
                        "qemu-io",
                        "-f",
                        "raw",
                        "-c",
                        "write -P 7 0 8M",
                        "-c",
                        "read -P 7 0 8M",
                        volume.info().attachment().uri());
        assertThat(events("volume=guarded&limit=1000").findValuesAsText("tls"))
                .isNotEmpty()
                .containsOnly("true");
        assertThat(admin.as(named).send("DELETE", "/v1/volumes/guarded", "").status())
                .isEqualTo(409);
        for (String mistaken : List.of("tokens", "volumes", "nodes")) {
            assertThat(admin.send("DELETE", "/v1/" + mistaken + "/" + Pin.secretOf(named), "")
                            .status())
                    .isEqualTo(404);
        }
        assertThat(Cluster.refusalOf(() -> issue(Pin.secretOf(named), "viewer")))
                .isEqualTo("invalid-name");
        cluster.api()
                .tokens()
                .create(new TokenRequest(new TokenName("successor"), "viewer", null), "replaces " + named);
        Answer refused = admin.as(jwt).send("DELETE", "/v1/volumes/guarded", "");
        String session = admin.as(named)
                .send("POST", "/v1/console/sessions", "")
                .json()
                .valueStream()
                .findFirst()
                .orElseThrow()
                .asText();
        assertThat(whoami(session).at("/actor")).isEqualTo("token:secretive");

        system.harness.Database database = cluster.server().database();
        List<String> tokens = Stream.of(
                        named,
                        jwt,
                        session,
                        cluster.server().token(),
                        FileTree.text(cluster.sandbox().root().resolve("join.token")),
                        cluster.node(1).credential(),
                        cluster.node(2).credential(),
                        database.password())
                .map(Pin::secretOf)
                .toList();
        List<String> secrets = new ArrayList<>(tokens);
        secrets.addAll(
                database.column(
                        "select hash from credentials union select nbd_secret from security union select split_part(ca_key, E'\\n', 2) from security"));
        cluster.nodes().forEach(node -> keysIn(node).forEach(key -> secrets.add(hexOf(key))));
        assertThat(secrets).allMatch(secret -> secret.length() >= 32);

        Map<String, String> places = new TreeMap<>(Map.of("a refusal", refused.body()));
        Stream.of(
                        "/v1/audit/export",
                        "/v1/operations",
                        "/v1/nodes",
                        "/v1/volumes",
                        "/v1/cluster",
                        "/v1/tokens",
                        "/q/metrics",
                        "/q/health")
                .forEach(path -> places.put(path, admin.get(path).body()));
        FileTree.deepestFirst(cluster.sandbox().root())
                .filter(file -> file.toString().endsWith(".log")
                        && !file.getFileName().toString().startsWith("cli-"))
                .forEach(log -> places.put(log.toString(), FileTree.text(log)));
        cluster.sandbox()
                .processes()
                .forEach(process -> places.put(
                        "process " + process, FileTree.text(Path.of("/proc/" + process.value() + "/cmdline"))));
        assertThat(places.values())
                .anyMatch(text -> text.contains("tls-creds-psk"))
                .anyMatch(text -> text.contains("token.issued"))
                .anyMatch(text -> text.contains("/v1/tokens/[redacted]"))
                .anyMatch(text -> text.contains("Serving HTTPS"));
        places.forEach((place, text) -> assertThat(secrets).as(place).noneMatch(text::contains));

        assertThat(volume.info().labels()).containsEntry("note", label);
        Stream<String> machinery = Stream.concat(
                FileTree.deepestFirst(cluster.sandbox().root()).map(Path::toString),
                places.entrySet().stream()
                        .filter(place -> place.getKey().startsWith("process "))
                        .map(Map.Entry::getValue));
        assertThat(machinery).noneMatch(text -> text.contains("guarded") || text.contains("pwned"));

        for (String table : database.column("select tablename from pg_tables where schemaname = 'public'")) {
            assertThat(tokens)
                    .as(table)
                    .noneMatch(String.join("\n", database.column("select t::text from " + table + " t"))::contains);
        }
        for (Path file : List.of(
                cluster.server().directory().resolve("admin.token"),
                cluster.server().directory().resolve("ca.key"),
                cluster.node(1).directory().resolve("node.json"))) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void aNewNodeAttachesAtOnceAndOnceRemovedOpensNothing() {
        Node first = cluster.node(1);
        Volume volume = cluster.createVolume("visited", Size.mebibytes(1), 2);
        Node guest = cluster.join();
        Ledger ledger = Ledger.filled(volume.attach(guest), Size.mebibytes(1));
        ledger.assertIntact(volume.move(first));
        assertThat(volume.events("replica.failed")).isEmpty();
        NbdProbe replica = NbdProbe.ofReplica(cluster.sandbox(), volume, first);
        String key = keyOf(guest, first);
        assertThat(replica.opensWith(key)).isTrue();
        assertThat(replica.opensWith(keyOf(cluster.node(2), first).replaceFirst(":.*", ":" + hexOf(key))))
                .isFalse();
        assertThat(replica.opensWith(keyOf(guest, cluster.node(2)))).isFalse();
        List<String> kept = keysIn(guest);

        cluster.succeed(cluster.api().cluster().remove(guest.name(), false, List.of(), Cluster.WAIT));

        for (Node node : List.of(first, cluster.node(2))) {
            NbdProbe probe = NbdProbe.ofReplica(cluster.sandbox(), volume, node);
            Await.until(node + " to drop the keys", () -> keysIn(node).stream().noneMatch(kept::contains));
            assertThat(kept).noneMatch(probe::opensWith);
            assertThat(probe.opensWith(keyOf(first, node))).isTrue();
        }
        Await.until("its agent to end", () -> !guest.isRunning());
        cluster.forget(guest);
    }

    @Test
    void keysRotateUnderWriters() {
        assertRotatesUnderWriters(() -> {
            assertThat(cluster.cli("cluster", "rotate-keys", "--reason", "yearly")
                            .succeed())
                    .contains("No older key");
            assertThat(events("type=keys.rotation-started"))
                    .singleElement()
                    .asString()
                    .contains("admin", "yearly");
        });
    }

    @Test
    @LongRun
    void aServerThatHasLostItsSecretRotatesTheNodesKeysAway() {
        assertRotatesUnderWriters(() -> {
            cluster.server().database().column("""
                with forgotten as (delete from key_holders)
                update security set nbd_secret = null, nbd_generation = 0, nbd_previous = 0, nbd_finished_at = null returning 1""");
            Await.until("a rotation", () -> cluster.api().cluster().keys().state() == KeysInfo.State.ROTATING);
            assertThat(Cluster.refusalOf(() -> cluster.api().cluster().rotateKeys(null)))
                    .isEqualTo("cluster-busy");
            Await.until("its end", () -> {
                String key = keyOf(cluster.node(2), cluster.node(1));
                assertThat(keysIn(cluster.node(1))).contains(key);
                return cluster.api().cluster().keys().state() == KeysInfo.State.CURRENT;
            });
        });
    }

    private void assertRotatesUnderWriters(Runnable rotation) {
        Node first = cluster.node(1);
        Node second = cluster.node(2);
        Volume one = cluster.createVolume("one", Size.mebibytes(1), 2);
        Volume two = cluster.createVolume("two", Size.mebibytes(1), 2);
        Ledger inOne = Ledger.filled(one.attach(first), Size.mebibytes(1));
        Ledger inTwo = Ledger.filled(two.attach(second), Size.mebibytes(1));
        List<String> old = Stream.concat(keysIn(first).stream(), keysIn(second).stream())
                .distinct()
                .toList();
        try (VerifyingWriter toOne = VerifyingWriter.start(one.uri(), inOne, Duration.ofMillis(10));
                VerifyingWriter toTwo = VerifyingWriter.start(two.uri(), inTwo, Duration.ofMillis(10))) {
            rotation.run();
            assertThat(cluster.api().events(null).toString()).doesNotContain(hexOf(keyOf(first, second)));
            for (Node node : cluster.nodes()) {
                NbdProbe replica = NbdProbe.ofReplica(cluster.sandbox(), one, node);
                assertThat(old).noneMatch(replica::opensWith);
                assertThat(replica.opensWith(keyOf(first, node))).isTrue();
            }
            // Both take new connections between the nodes.
            cluster.succeed(cluster.api().snapshots().take(one.name(), new SnapshotName("after"), Cluster.WAIT));
            assertThat(Stream.of(one, two))
                    .allMatch(volume -> volume.events("replica.failed").isEmpty());
            ReplicaId local = two.replicaOn(second).id();
            two.removeReplica(local);
            two.await(
                    "its reconfiguration",
                    info -> info.replicas().stream()
                            .noneMatch(replica -> replica.id().equals(local)));
            toOne.awaitProgress();
            toTwo.awaitProgress();
        }
        inOne.assertIntact(one.uri());
        inTwo.assertIntact(two.uri());
    }

    @Test
    void anOperatorsKeyForATransferOpensNothingElseAndEndsWithIt() {
        Node node = cluster.node(1);
        Volume volume = cluster.createVolume("read", Size.mebibytes(1), 2);
        volume.attach(node);
        PlainHttp operator = admin.as(issue("mover", "operator"));
        String export = operator.send("POST", "/v1/volumes/read/export", "{}").at("/operation/id");
        String upload = operator.send(
                        "PUT",
                        "/v1/volumes/written",
                        "{\"size\": \"1Mi\", \"replicaCount\": 2, \"from\": {\"image\": true}}")
                .at("/operation/id");
        NbdProbe reading = transfer(operator, export);
        NbdProbe writing = transfer(operator, upload);
        String key = transferKey(operator, export);
        NbdProbe replica = NbdProbe.ofReplica(cluster.sandbox(), volume, node);

        assertThat(reading.opensWith(key)).isTrue();
        assertThat(writing.opensWith(transferKey(operator, upload))).isTrue();
        assertThat(writing.opensWith(key)).isFalse();
        for (Node holder : cluster.nodes()) {
            NbdProbe server = NbdProbe.ofReplica(cluster.sandbox(), volume, holder);
            assertThat(List.of(server, server.named(reading.export()), reading.named(server.export())))
                    .noneMatch(probe -> probe.opensWith(key));
        }
        assertThat(replica.opensWith(keyOf(node, node))).isTrue();

        Stream.of(export, upload).forEach(id -> operator.send("POST", "/v1/operations/" + id + "/finish?wait=1m", ""));
        Await.until(
                "the gateways to end",
                () -> cluster.nodes().stream()
                        .allMatch(each -> FileTree.children(each.directory().resolve("transfers"))
                                .isEmpty()));
        assertThat(reading.opensWith(key)).isFalse();
        cluster.volume("written").awaitHealthy();
    }

    private NbdProbe transfer(PlainHttp client, String operation) {
        Answer served = Await.until(
                "the transfer",
                () -> client.get("/v1/operations/" + operation + "/transfer"),
                answer -> answer.status() == 200);
        return NbdProbe.of(cluster.sandbox(), Json.read(served.body(), TransferInfo.class));
    }

    private static String transferKey(PlainHttp client, String operation) {
        Answer answer = client.get("/v1/operations/" + operation + "/transfer/key");
        return answer.at("/username") + ":" + answer.at("/key");
    }

    private String keyOf(Node client, Node server) {
        return FileTree.text(client.directory()
                        .resolve("nbd-tls/peers/" + cluster.info(server).id() + "/in-use.psk"))
                .strip();
    }

    /** Every line of the node's key files. */
    private static List<String> keysIn(Node node) {
        return FileTree.deepestFirst(node.directory().resolve("nbd-tls"))
                .filter(file -> file.toString().endsWith(".psk"))
                .flatMap(file -> FileTree.text(file).lines())
                .distinct()
                .toList();
    }

    private static String hexOf(String key) {
        return key.substring(key.indexOf(':') + 1);
    }

    private String issue(String name, String role) {
        return cluster.api()
                .tokens()
                .create(new TokenRequest(new TokenName(name), role, null), null)
                .token();
    }

    private Answer whoami(String token) {
        return admin.as(token).get("/v1/whoami");
    }

    private JsonNode events(String query) {
        return admin.get("/v1/events?" + query).json().required("items");
    }

    private InputStream follow(String token) {
        HttpResponse<InputStream> response = Unchecked.get(() -> HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(
                        HttpRequest.newBuilder(admin.server().resolve("/v1/events/stream?after=now"))
                                .header("Authorization", "Bearer " + token)
                                .build(),
                        HttpResponse.BodyHandlers.ofInputStream()));
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }
}
