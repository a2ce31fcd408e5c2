package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.audit.ReplayRequest;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import system.console.Browser;
import system.harness.Await;
import system.harness.Cluster;

/** How long Chromium takes to show each of the console's pages, on a small cluster and then on a large one. */
final class ConsoleSpeed {
    private static final int FEW_VOLUMES = 100;
    private static final int WARM_UP = 3;
    private static final int VISITS = 7;
    private static final int FOLDS = 1;

    /** From following a link until the frame after the page has what the selector asks for. */
    private static final String VISIT = """
        const [route, selector] = arguments;
        const when = (wanted, then) => requestAnimationFrame(() => (document.querySelector(wanted) ? then() : when(wanted, then)));
        location.hash = '#/settings';
        when('main td code', () => {
          const start = performance.now();
          location.hash = '#/' + route;
          when(selector, () => setTimeout(() => done(Math.round(1000 * (performance.now() - start)))));
        });""";

    /** In both, {@code NAME} stands for another volume at each visit. */
    private record Visit(String what, String route, String selector) {}

    private static final List<Visit> PAGES = List.of(
            new Visit("overview", "", ".tile"),
            new Visit("list of volumes", "volumes", "tbody tr:nth-child(50)"),
            new Visit("search", "volumes?search=NAME", "td a[href$='/NAME']"),
            new Visit("volume, with why", "volumes/NAME", ".why p"),
            new Visit("node", "nodes/node-1", ".squares"),
            new Visit("timeline", "timeline", "svg.lanes"),
            new Visit("volume's past", "timeline?volume=NAME", ".past[aria-busy=false] .facts"));

    private static final Map<String, String> FOLDED =
            Map.of("node's why", "/v1/audit/why/node-1", "whole cluster's past", "/v1/audit/state");

    private final Cluster cluster;
    private final LongLog log;

    ConsoleSpeed(Cluster cluster) {
        this.cluster = cluster;
        this.log = LongLog.ofLiveVolumes(cluster);
    }

    void measure(int volumes, Report report) throws SQLException {
        Map<String, Samples> small = at(FEW_VOLUMES);
        Map<String, Samples> large = at(volumes);
        large.forEach((what, times) -> {
            Samples baseline = small.get(what);
            if (FOLDED.containsKey(what)) {
                report.beside("console: " + what, times, FEW_VOLUMES + " volumes", baseline);
            } else {
                report.atMost(
                        "console: " + what,
                        times.median() / baseline.median(),
                        2,
                        "x",
                        times + " / " + FEW_VOLUMES + " volumes " + baseline);
            }
        });
    }

    private Map<String, Samples> at(int volumes) throws SQLException {
        log.growToVolumes(volumes);
        Await.until(
                "a replay",
                Duration.ofMinutes(30),
                Duration.ofSeconds(1),
                () -> cluster.api().audit().replay(new ReplayRequest(null), progress -> {}),
                done -> true);
        assertThat(cluster.server().http().get("/v1/summary").at("/byHealth/healthy"))
                .isEqualTo(Integer.toString(volumes));
        Map<String, Samples> times = new LinkedHashMap<>();
        try (Browser browser = new Browser(cluster)) {
            browser.open(cluster.api().createConsoleLink().url());
            browser.see("h1", "Overview");
            PAGES.forEach(page -> times.put(page.what(), visit(browser, page)));
        }
        FOLDED.forEach((what, path) -> {
            Samples samples = times.computeIfAbsent(what, unused -> new Samples());
            for (int i = 0; i < FOLDS; i++) {
                samples.time(() ->
                        assertThat(cluster.server().http().get(path).status()).isEqualTo(200));
            }
        });
        return times;
    }

    private static Samples visit(Browser browser, Visit page) {
        Samples samples = new Samples();
        for (int i = 0; i < WARM_UP + VISITS; i++) {
            String name = LongLog.nameOf(i);
            Number micros = (Number) browser.run(
                    VISIT, page.route().replace("NAME", name), page.selector().replace("NAME", name));
            if (i >= WARM_UP) {
                samples.add(Duration.ofNanos(1000 * micros.longValue()));
            }
        }
        return samples;
    }
}
