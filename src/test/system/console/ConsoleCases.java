package system.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.PlainHttp.Answer;
import system.harness.Program;
import system.harness.SharedCluster;
import system.harness.Volume;

/** The web console in Chromium, and the routes that it rests on, against one real cluster. */
public final class ConsoleCases {
    private static final String MARKUP = "<b>bold</b> & \"quoted\" 100% é";
    private static final String NAMES = "main td:first-child a";

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_TAGGED_NODES;

    private static Cluster browsed;
    private static Browser browser;

    private final Cluster cluster = SHARED.get();
    private final PlainHttp http = cluster.server().http();

    @BeforeEach
    void signIn() {
        // After a failure there is a new cluster, and the old browser has gone with the old one's sandbox.
        if (browsed != cluster) {
            browser = new Browser(cluster);
            browsed = cluster;
        }
        browser.open(cluster.api().createConsoleLink().url());
        browser.see("h1", "Overview");
        browser.see(".connection", "Live");
    }

    @AfterEach
    void leave() {
        browser.assertNoErrors();
        browser.open("about:blank");
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    @Test
    void aLinkSignsInOnceAndNeitherTheBrowserNorTheDatabaseHoldsTheToken() throws SQLException {
        String link = cluster.cli("console").succeed().strip();
        String ticket = link.substring(link.indexOf("#ticket=") + "#ticket=".length());
        assertThat(http.as(ticket).get("/v1/volumes").status()).isEqualTo(401);
        browser.click("Sign out");
        browser.see("button", "Sign in");

        browser.open(link);
        browser.see("h1", "Overview");
        String session = (String) browser.run("done(localStorage.getItem('holdfast.session'))");
        assertThat((String) browser.run(
                        "done(location.href + JSON.stringify([localStorage, sessionStorage]) + document.cookie)"))
                .doesNotContain(cluster.server().token(), ticket);
        assertThat(query("select string_agg(passes::text, ' ') from console_passes passes"))
                .doesNotContain(cluster.server().token(), session);
        assertThat(http.as(session).get("/v1/whoami").at("/actor")).isEqualTo("admin");
        assertThat(Stream.of("tickets", "sessions")
                        .map(route -> http.as(session)
                                .send("POST", "/v1/console/" + route, "")
                                .status()))
                .containsOnly(403);

        browser.click("Sign out");
        Await.until(
                "the session to end", () -> http.as(session).get("/v1/volumes").status() == 401);
        browser.open(link);
        browser.see(".problem", "has been used");

        String late = http.send("POST", "/v1/console/tickets", "").at("/token");
        query("update console_passes set expires_at = now() returning hash");
        assertThat(http.as(late).send("POST", "/v1/console/sessions", "").status())
                .isEqualTo(401);
    }

    @Test
    void aViewerIsOfferedNoChangeAndIsSignedOutWhenItsTokenIsRevoked() {
        String token = http.send("POST", "/v1/tokens", "{\"name\": \"onlooker\", \"role\": \"viewer\"}")
                .at("/token");
        browser.click("Sign out");
        browser.fill("token", "wrong" + Keys.ENTER);
        browser.see(".problem", "does not know");
        browser.fill("token", " " + token + " " + Keys.ENTER);
        browser.see(".identity", "onlooker", "viewer");

        browser.go("nodes/node-1");
        browser.seeExactly("main button:disabled", "Cordon", "Maintenance", "Drain", "Set zone", "Remove");
        browser.seeExactly("main button:enabled");

        http.send("DELETE", "/v1/tokens/onlooker", "");
        browser.see(".problem", "session has ended");
    }

    @Test
    void filesComeUnderAStrictPolicyAndTheRootLeadsToThem() {
        PlainHttp anyone = new PlainHttp(cluster.server().url(), Map.of());
        assertThat(Stream.of("/", "/console").map(path -> anyone.get(path).header("Location")))
                .containsOnly("/console/");
        Answer page = anyone.get("/console/");
        assertThat(page.header("Content-Security-Policy"))
                .contains("default-src 'none'", "require-trusted-types-for")
                .doesNotContain("unsafe", "http", "*");
        assertThat(anyone.with("If-None-Match", page.header("ETag"))
                        .get("/console/")
                        .status())
                .isEqualTo(304);
        assertThat(anyone.get("/console/lib/console.d.ts").at("/code")).isEqualTo("route-not-found");
    }

    @Test
    void aVolumeIsCreatedAndFoundByKeyboardAndItsTextStaysText() {
        cluster.createVolume("other", Size.mebibytes(1), 1);
        browser.press("gv");
        browser.ask("Create volume");
        browser.press("Typed", Keys.TAB, "1,5Gi", Keys.ENTER);
        browser.see("dialog .problem", "1,5Gi");
        browser.fill("size", "8Mi");
        browser.fill("labels", "note=" + MARKUP);
        browser.fill("reason", MARKUP);
        browser.confirmUntil("Create typed: succeeded");
        browser.seeExactly(NAMES, "other", "typed");
        assertThat(cluster.volume("typed").info().labels()).isEqualTo(Map.of("note", MARKUP));

        browser.ask("Create volume");
        assertTaken("other");
        browser.press("/");
        browser.press("NOTE=<B> 100% É");
        browser.seeExactly(NAMES, "typed");
        browser.see(".page-head", "1 matching volume", "8 MiB");
        browser.type(".top nav a", "j");
        browser.press(Keys.ENTER);
        browser.see(".chip", "note=" + MARKUP);
        browser.see("main q", MARKUP);
        browser.click("Timeline →");
        browser.type("[type=range]", Keys.HOME);
        browser.see(".facts", MARKUP);
        browser.seeExactly("b");
    }

    @Test
    void aDeleteAsksFirstAndSparesALaterVolumeOfTheSameName() {
        Volume volume = cluster.createVolume("reused", Size.mebibytes(1), 1);
        browser.go("volumes/reused");
        browser.ask("Delete");
        browser.fill("typed", "other" + Keys.ENTER);
        browser.see("dialog .problem", "Type reused to confirm");

        volume.delete();
        VolumeId later =
                cluster.createVolume("reused", Size.mebibytes(1), 1).info().id();
        browser.see("main .facts", later.value());
        browser.fill("typed", "reused" + Keys.ENTER);
        browser.see("dialog .problem", "Nothing was done");
        assertThat(volume.info().id()).isEqualTo(later);

        browser.press(Keys.ESCAPE);
        browser.seeExactly("dialog");
        browser.ask("Delete");
        browser.fill("typed", "reused");
        browser.confirm();
        browser.see("main", "no volume of this name");
        assertThat(volume.exists()).isFalse();
    }

    @Test
    void aRebuildShowsItsProgressAndTheTimelineShowsWhatOvertookIt() {
        Volume volume = cluster.createVolume("orders-db", Size.mebibytes(256), 1);
        browser.go("volumes/orders-db");
        browser.ask("Attach");
        browser.confirm();
        browser.see("main .facts", "nbd+unix");
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 7 0 128M", volume.uri());
        cluster.set("rebuildMiBPerSecond", 1);
        browser.ask("Edit");
        browser.fill("replicas", "2");
        browser.confirm();
        browser.see("main tr", "rebuilding", "of 256 MiB");
        browser.see(".why", "rebuildMiBPerSecond");
        browser.click("Overview");
        browser.see(".concerns li", "orders-db is degraded", "1 of 2");
        browser.photograph("overview");

        browser.click("orders-db is degraded");
        browser.ask("Detach");
        browser.confirm();
        browser.click("Timeline →");
        browser.see(".lane-label", "Rebuild", "compensated");
        assertThat(browser.texts(".lanes .arrow.overtook")).hasSize(1);
        assertThat(browser.texts(".lanes .undoing")).hasSize(1);

        browser.type("[type=range]", Keys.HOME);
        browser.see(".card", "Create started");
        int left = browser.texts(".lanes .mark").size();
        while (!browser.texts("main h2").contains("Overtaken: undoing begins")) {
            assertThat(left--).as("events left to step through").isPositive();
            browser.press(Keys.ARROW_RIGHT);
        }
        browser.see(".past[aria-busy=false]", "degraded", "detaching", "rebuilding");
        browser.photograph("timeline");
        browser.click("Volume detach requested");
        browser.see("main h2", "Volume detach requested");
        long created = volume.events("volume.created").get(0).position();
        browser.go("timeline?at=" + created);
        browser.see(".past[aria-busy=false]", "1 volume", "node-2", "256 MiB of 20 GiB");
    }

    @Test
    void aVolumesIoIsChartedAndItsLimitsAreEdited() {
        Volume volume = cluster.createVolume("charted", Size.mebibytes(16), 1);
        browser.go("volumes/charted");
        browser.ask("Edit");
        browser.fill("iops", "40");
        browser.fill("throughput", "50 MiB");
        browser.confirm();
        browser.see("main .facts", "40 IOPS, 50 MiB/s");
        String uri = volume.attach(volume.holders().get(0));
        volume.await("to be measured", now -> now.io() != null);

        Program writer = cluster.sandbox()
                .start(List.of("qemu-img", "bench", "-f", "raw", "-w", "-c", "100000", "-d", "1", "-s", "64k", uri));
        Await.until(
                "the three charts to show writes",
                () -> browser.texts(".series.write"),
                legends -> legends.size() == 3 && legends.stream().allMatch(legend -> legend.matches("write [1-9].*")));

        browser.see(".io-chart", "IOPS", "read 0", "Limit: 40 in all");
        assertThat(
                        browser.run(
                                "done([...document.querySelectorAll('path.write')].map(line => line.getBBox().y < 100 && line.getBBox().x > 0))"))
                .as("lines above zero, which do not reach back five minutes")
                .isEqualTo(List.of(true, true, true));
        browser.photograph("io");
        writer.kill();
    }

    @Test
    void aVolumeIsSnapshottedRevertedExpandedAndCloned() {
        Volume volume = cluster.createVolume("layered", Size.mebibytes(4), 1);
        browser.go("volumes/layered");
        browser.ask("Take snapshot");
        browser.fill("name", "monday");
        browser.confirm();
        browser.see(".snapshots", "monday");
        browser.ask("Take snapshot");
        assertTaken("monday");
        browser.ask("Revert");
        browser.fill("typed", "layered");
        browser.confirmUntil("Revert layered: succeeded");
        browser.ask("Expand");
        browser.fill("size", "8Mi");
        browser.confirmUntil("Expand layered: succeeded");
        assertThat(volume.info().sizeBytes()).isEqualTo(Size.mebibytes(8));

        browser.photograph("volume");
        browser.type(".snapshots button:first-child", Keys.ENTER);
        browser.fill("name", "copy");
        browser.confirmUntil("Create copy: succeeded");
        assertThat(cluster.volume("copy").info().sizeBytes()).isEqualTo(Size.mebibytes(4));
        browser.type(".snapshots button:first-child", Keys.ENTER);
        assertTaken("copy");
        browser.type(".snapshots button:last-child", Keys.ENTER);
        browser.confirm();
        browser.see(".snapshots", "no snapshots");
    }

    @Test
    void aVolumeIsBackedUpToANewTargetAndRestoredAsAStandby() throws IOException {
        Volume volume = cluster.createVolume("ledger", Size.mebibytes(4), 1);
        String uri = volume.attach(volume.holders().get(0));
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 9 1M 1M", uri);
        Path directory = Files.createDirectory(cluster.sandbox().root().resolve("<b>backups"));
        String passphrase = " " + MARKUP + " ";

        browser.press("gb");
        browser.ask("Add target");
        browser.fill("name", "nas");
        browser.fill("url", directory.toString());
        browser.fill("passphrase", passphrase);
        browser.fill("again", MARKUP + Keys.ENTER);
        browser.see("dialog .problem", "passphrases differ");
        browser.fill("again", passphrase);
        browser.photograph("add-target");
        browser.confirm();
        browser.see(".targets tr", "nas", "<b>backups", "ready");
        browser.ask("Add schedule");
        browser.fill("name", "nightly");
        browser.fill("selector", "tier=gold");
        browser.confirm();
        browser.see(".schedules tr", "nightly", "tier=gold", "cron 30 2 * * *", "7 daily, 4 weekly");

        browser.go("volumes/ledger");
        browser.ask("Back up");
        browser.fill("name", "monday");
        browser.confirmUntil("Backup ledger: succeeded");
        browser.see(".backups tr", "monday", "nas", "Restore");
        browser.click("Backups");
        browser.see(".all-backups tr", "ledger", "monday", "4 MiB");
        browser.photograph("backups");
        browser.ask("Restore");
        browser.fill("name", "spare");
        browser.click("A standby");
        browser.confirmUntil("Create spare: succeeded");
        browser.go("volumes/spare");
        browser.see("main .facts", "ledger on nas", "Behind by", "as of");
        browser.photograph("standby");
        browser.ask("Promote");
        browser.confirmUntil("Promote spare: succeeded");
        Volume spare = cluster.volume("spare");
        cluster.sandbox()
                .run(
                        "qemu-io",
                        "-f",
                        "raw",
                        "-c",
                        "read -P 9 1M 1M",
                        spare.attach(spare.holders().get(0)));

        browser.click("Backups");
        browser.see(".all-backups tr", "monday");
        try (Stream<Path> files = Files.walk(directory)) {
            Files.delete(files.filter(file -> file.toString().endsWith(".pack"))
                    .findAny()
                    .orElseThrow());
        }
        browser.ask("Verify");
        browser.confirm();
        browser.see(".all-backups tr", "monday", "damaged");
        browser.seeExactly(".all-backups tbody button", "Verify", "Delete");
        browser.ask("Delete");
        browser.fill("typed", "ledger");
        browser.confirm();
        browser.see(".all-backups", "no backups yet");
        browser.type(".schedules button", Keys.ENTER);
        browser.confirm();
        browser.see(".schedules", "no backup schedule");
        // The target has the passphrase as it was typed, spaces and all.
        TargetName name = new TargetName("nas");
        TargetRequest again =
                new TargetRequest(new TargetUrl(directory.toString()), passphrase, null, null, null, null);
        cluster.succeed(cluster.api().backups().setTarget(name, again, Cluster.WAIT));
        browser.run("done(performance.clearResourceTimings())");
        browser.ask("Remove");
        browser.click("Give them up, as when the target is lost");
        browser.fill("typed", "nas");
        browser.confirm();
        browser.see(".targets", "no target yet");
        assertThat(browser.run("done(performance.getEntriesByType('resource').map(entry => entry.name))"))
                .asString()
                .containsPattern("backup-targets/nas\\?\\S*force=true");
    }

    private static void assertTaken(String name) {
        browser.fill("name", name + Keys.ENTER);
        browser.see("dialog .problem", "The name " + name + " is taken");
        browser.press(Keys.ESCAPE);
        browser.seeExactly("dialog");
    }

    @Test
    void aChangeThatComesTooLateSaysSoAndTheTimelineSaysWhoAsked() {
        Volume volume = cluster.createVolume("late", Size.mebibytes(1), 1);
        Node holder = volume.holders().get(0);
        holder.agent().freeze();
        OperationInfo attach = volume.beginAttach(holder);
        browser.go("operations/" + attach.id());
        browser.ask("Cancel");
        holder.agent().thaw();
        cluster.succeed(attach);
        browser.confirmUntil("too late to cancel. It has succeeded");

        browser.go("volumes/late");
        browser.ask("Detach");
        volume.detach();
        browser.confirmUntil("nothing was done");

        volume.delete();
        browser.go("timeline?volume=late&at="
                + volume.events("volume.deleted").get(0).position());
        browser.see(".card", "Volume deleted", "Asked by", "admin");
    }

    @Test
    void nodesAndSettingsAreChangedFromTheirPages() {
        browser.go("nodes/node-2");
        browser.ask("Drain");
        browser.confirm();
        browser.see(".page-head", "cordoned");
        assertThat(cluster.info(cluster.node(2)).cordoned()).isTrue();
        browser.ask("Uncordon");
        browser.confirm();
        browser.seeExactly(".page-head .badge", "active");
        browser.click("All operations →");
        browser.seeExactly(NAMES, "Uncordon", "Drain");
        browser.click("Drain");
        browser.see(".why", "node-2");

        browser.go("nodes/node-2");
        browser.ask("Maintenance");
        browser.confirm();
        browser.seeExactly(".page-head .badge", "maintenance");
        browser.ask("End maintenance");
        browser.confirm();
        browser.seeExactly(".page-head .badge", "active");

        browser.go("settings");
        browser.ask("Change");
        browser.fill("value", "0");
        browser.confirm();
        browser.click("Overview");
        browser.see(".concerns a", "Repairs are paused");
    }

    @Test
    void listsAreFilteredCountedAndPagedInEitherOrder() {
        Volume first = cluster.createVolume("list-a", Size.mebibytes(1), 1);
        cluster.createVolume("list-b", Size.mebibytes(2), 2);
        Node elsewhere = first.bystander();
        assertThat(list("volumes?node=" + elsewhere.name(), "name")).containsExactly("list-b");
        first.attach(elsewhere);
        assertThat(list("volumes?node=" + elsewhere.name(), "name")).containsExactly("list-a", "list-b");
        assertThat(list("volumes?state=Attached,creating&health=healthy", "name"))
                .containsExactly("list-a");
        assertThat(list("volumes?search=list&after=list-a", "name")).containsExactly("list-b");
        assertThat(Stream.of("search=%25", "search=list_a", "search=%27", "health=degraded"))
                .allMatch(filter -> list("volumes?" + filter, "name").isEmpty());
        assertThat(Stream.of("volumes?health=ill", "operations?order=up", "summary?search=" + "a+".repeat(17)))
                .allMatch(url -> http.get("/v1/" + url).at("/code").equals("invalid-value"));
        Answer summary = http.get("/v1/summary");
        assertThat(Stream.of("/volumes", "/sizeBytes", "/byState/attached", "/byHealth/faulted")
                        .map(summary::at))
                .containsExactly("2", "3145728", "1", "0");

        for (String route : List.of("operations?volume=list-a", "events?volume=list-a&type=operation")) {
            List<String> backwards = new ArrayList<>();
            for (String after = ""; !after.equals("null"); ) {
                Answer page = http.get("/v1/" + route + "&order=newest&limit=1&after=" + after);
                backwards.add(0, page.at("/items/0/id"));
                after = page.at("/next");
            }
            assertThat(backwards).hasSizeGreaterThan(1).isEqualTo(list(route, "id"));
        }
    }

    @Test
    @LongRun
    void aServerThatDiesOrHangsIsOwnedUpToAndAChangeThatGotNoAnswerHappensOnce() {
        cluster.createVolume("kept", Size.mebibytes(1), 1);
        browser.go("volumes");
        browser.seeExactly(NAMES, "kept");
        cluster.server().kill();
        browser.see(".banner", "does not answer", "how things stood");
        browser.seeExactly(".connection", "Offline");
        browser.seeExactly("main button:disabled", "Create volume");
        browser.photograph("offline");
        browser.seeExactly(NAMES, "kept");

        cluster.revive();
        browser.seeExactly(".connection", "Live");
        browser.seeExactly(".banner");
        browser.ask("Create volume");
        cluster.server().process().freeze();
        browser.press("unanswered", Keys.ENTER);
        browser.see("dialog .problem", "may have been made");
        browser.seeExactly(".connection", "Offline");
        cluster.revive();
        browser.confirm();
        browser.seeExactly(NAMES, "kept", "unanswered");
        // This cluster has no broker.
        browser.click("Overview");
        browser.see(".concerns li", "kafka", "stalled");
        assertThat(cluster.volume("unanswered").operations(OperationKind.CREATE))
                .hasSize(1);
        cluster.volume("unanswered").awaitHealthy();
    }

    private List<String> list(String route, String field) {
        Answer page = http.get("/v1/" + route);
        assertThat(page.status()).as("%s", page).isEqualTo(200);
        List<String> values = new ArrayList<>();
        page.json().get("items").forEach(item -> values.add(item.get(field).asText()));
        return values;
    }

    private String query(String sql) throws SQLException {
        try (Connection connection = cluster.server().database().connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            assertThat(row.next()).isTrue();
            return row.getString(1);
        }
    }
}
