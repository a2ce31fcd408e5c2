package dev.holdfast.agent.attachment;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.host.file.LogTail;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns the events that one engine has written to its file into faults.
 *
 * <p>One failed read, write or flush is a fault. Being out of space is one too, unless every member says so at about
 * the same time: that is the client's error. So such a report waits for the others before it counts.
 */
final class ErrorLog {
    /** QEMU passes on one report a second for each member, so those about one write can be that far apart. */
    private static final Duration TOGETHER = Duration.ofMillis(1500);

    private static final String NO_SPACE = "No space left on device";

    private final LogTail events;
    private final Map<ReplicaId, Fault> faults = new LinkedHashMap<>();
    private final Map<ReplicaId, Instant> lastFull = new HashMap<>();
    private final Map<ReplicaId, Instant> fullAloneSince = new LinkedHashMap<>();

    private boolean allWereFull;

    ErrorLog(Path file) {
        this.events = new LogTail(file);
    }

    /** All faults so far. {@code now} is on this machine's wall clock, as the events' times are. */
    List<Fault> faults(List<ReplicaId> members, Instant now) throws IOException {
        for (List<String> lines = events.next(); !lines.isEmpty(); lines = events.next()) {
            for (String line : lines) {
                if (line.contains("QUORUM_REPORT_BAD")) {
                    take(Json.MAPPER.readTree(line), members);
                }
            }
        }
        blameTheFull(now);
        return List.copyOf(faults.values());
    }

    boolean suspectsAny() {
        return !fullAloneSince.isEmpty();
    }

    /** Whether a write has failed on every member, among the events read so far. */
    boolean allWereFull() {
        return allWereFull;
    }

    private void take(JsonNode event, List<ReplicaId> members) {
        JsonNode stamp = event.path("timestamp");
        Instant time = Instant.ofEpochSecond(
                stamp.path("seconds").asLong(), stamp.path("microseconds").asLong() * 1000);
        blameTheFull(time);
        JsonNode data = event.path("data");
        String error = data.path("error").asText();
        for (ReplicaId replica : members) {
            if (!BlockGraph.isNodeOf(data.path("node-name").asText(), replica)) {
                continue;
            }
            if (error.equals(NO_SPACE)) {
                recordFull(replica, time, members);
            } else {
                blame(replica, "A " + data.path("type").asText() + " failed: " + error);
            }
        }
    }

    private void recordFull(ReplicaId replica, Instant time, List<ReplicaId> members) {
        lastFull.put(replica, time);
        fullAloneSince.putIfAbsent(replica, time);
        if (members.stream()
                .allMatch(member -> lastFull.getOrDefault(member, Instant.MIN).isAfter(time.minus(TOGETHER)))) {
            fullAloneSince.clear();
            allWereFull = true;
        }
    }

    private void blameTheFull(Instant now) {
        fullAloneSince.forEach((replica, since) -> {
            if (since.plus(TOGETHER).isBefore(now)) {
                blame(replica, NO_SPACE);
            }
        });
    }

    private void blame(ReplicaId replica, String detail) {
        faults.putIfAbsent(replica, new Fault(replica, Fault.Cause.IO_ERROR, detail));
    }
}
