package dev.holdfast.agent.attachment;

import dev.holdfast.commands.order.Fault;
import dev.holdfast.host.file.LogTail;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the replicas with an unreadable sector, in the log of an attachment's engines.
 *
 * <p>A replica server that cannot read hangs up instead of answering. The engine connects again and repeats the read,
 * for ever and without an event. But it can trace both steps, and a read that has cost the same export its connection
 * several times was not lost by the network.
 */
final class ReadRetryDetector {
    private static final String LOST = "nbd_co_request_fail";
    private static final String CONNECTED = "nbd_client_handshake_success";

    /** The engine's options. They log nothing while requests succeed. */
    static final List<String> TRACING = List.of("--trace", LOST, "--trace", CONNECTED);

    private static final Pattern LOST_READ = Pattern.compile(LOST + " .*\\.from = (\\d+),.*\\(read\\)");
    private static final Pattern EXPORT = Pattern.compile(CONNECTED + " export '(.*)'");
    private static final int ROUNDS = 3;
    private static final long LOG_LIMIT_BYTES = 1 << 20;

    private final LogTail log;
    private final Set<String> lostOffsets = new HashSet<>();

    /** For each export, the offsets of the reads that its last connection lost, and how many in a row have. */
    private final Map<String, Map<String, Integer>> rounds = new HashMap<>();

    private final Set<String> unreadable = new HashSet<>();

    ReadRetryDetector(Path log) {
        this.log = new LogTail(log);
    }

    /** All faults so far of these exports. Others are forgotten. */
    List<Fault> faults(List<ReplicaExport> exports) throws IOException {
        log.trim(LOG_LIMIT_BYTES);
        for (List<String> lines = log.next(); !lines.isEmpty(); lines = log.next()) {
            lines.forEach(this::take);
        }
        Set<String> names = exports.stream().map(ReplicaExport::name).collect(Collectors.toSet());
        rounds.keySet().retainAll(names);
        unreadable.retainAll(names);
        return exports.stream()
                .filter(export -> unreadable.contains(export.name()))
                .map(export -> new Fault(
                        export.endpoint().replicaId(),
                        Fault.Cause.IO_ERROR,
                        "A read failed: its server hangs up each time that it is tried."))
                .toList();
    }

    private void take(String line) {
        Matcher read = LOST_READ.matcher(line);
        Matcher export = EXPORT.matcher(line);
        if (read.find()) {
            lostOffsets.add(read.group(1));
        } else if (export.find()) {
            Map<String, Integer> before = rounds.getOrDefault(export.group(1), Map.of());
            Map<String, Integer> now = new HashMap<>();
            lostOffsets.forEach(offset -> now.put(offset, before.getOrDefault(offset, 0) + 1));
            lostOffsets.clear();
            rounds.put(export.group(1), now);
            if (now.containsValue(ROUNDS)) {
                unreadable.add(export.group(1));
            }
        }
    }
}
