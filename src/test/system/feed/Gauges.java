package system.feed;

import java.util.Map;
import system.harness.Await;
import system.harness.PlainHttp;
import system.harness.Server;

/** Reads {@code /q/metrics}, without a token. */
public record Gauges(Server server) {
    public double of(String gauge, String processor) {
        String name = "holdfast_processor_" + gauge + "{processor=\"" + processor + "\"} ";
        PlainHttp.Answer answer = new PlainHttp(server.url(), Map.of()).get("/q/metrics");
        return answer.body()
                .lines()
                .filter(line -> line.startsWith(name))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no " + name + "in " + answer));
    }

    public void awaitNoLag(String... processors) {
        for (String processor : processors) {
            Await.until(processor + " to catch up", () -> of("lag_events", processor) == 0);
        }
    }
}
