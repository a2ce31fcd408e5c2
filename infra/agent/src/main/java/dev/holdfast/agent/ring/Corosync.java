package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The corosync that runs on this node, through its tools. */
final class Corosync {
    private static final ProgramRunner TOOLS = new ProgramRunner(Duration.ofSeconds(10));
    private static final Pattern ENTRY = Pattern.compile("^(\\S+) \\(\\w+\\) = (.*)$", Pattern.MULTILINE);
    private static final Pattern JOINED =
            Pattern.compile("^runtime\\.members\\.(\\d{1,10})\\.status \\(str\\) = joined$", Pattern.MULTILINE);

    /** A reload waits for a ring that is re-forming. */
    private static final ProgramRunner RELOADING = new ProgramRunner(Duration.ofSeconds(60));

    /** {@code self} is this node's entry in the running nodelist. */
    record View(RingReport.Running running, Optional<RingSeat> self) {
        RingConfig config() {
            return running.configured().config();
        }
    }

    private Corosync() {}

    /**
     * Absent while it is stopped, or runs the distribution's sample. It never runs beside a {@link #reload}: corosync keeps a deleted key for
     * as long as a listing stands on it, so it would count the removed seat, and the last of two voters would lose quorum for a moment.
     */
    static synchronized Optional<View> look() throws IOException {
        if (!RingService.COROSYNC.listens()) {
            return Optional.empty();
        }
        // By prefix, since totem.key may be among the rest.
        String keys = TOOLS.run(
                        "corosync-cmapctl",
                        "totem.cluster_name",
                        "totem.config_version",
                        "nodelist.",
                        "runtime.members.",
                        "runtime.votequorum.two_node")
                .required();
        // Its status tells whether there is a quorum, so it is no sign of failure.
        View view = parse(keys, TOOLS.run("corosync-quorumtool", "-s", "-i").output());
        return CorosyncConf.isSample(view.config()) ? Optional.empty() : Optional.of(view);
    }

    static View parse(String cmapctl, String quorumtool) throws IOException {
        Map<String, String> keys = new HashMap<>();
        ENTRY.matcher(cmapctl).results().forEach(entry -> keys.put(entry.group(1), entry.group(2)));
        try {
            int expectedVotes = Integer.parseInt(field(quorumtool, "Expected votes"));
            List<RingSeat> seats = new ArrayList<>();
            while (keys.containsKey("nodelist.node." + seats.size() + ".nodeid")) {
                String prefix = "nodelist.node." + seats.size() + ".";
                seats.add(CorosyncConf.seat(key -> Optional.ofNullable(keys.get(prefix + key))));
            }
            var config = new RingConfig(
                    keys.getOrDefault("totem.cluster_name", ""),
                    Long.parseLong(keys.getOrDefault("totem.config_version", "0")),
                    seats.stream()
                            .sorted(Comparator.comparingInt(RingSeat::ringId))
                            .toList());
            return new View(
                    new RingReport.Running(
                            new RingReport.Configured(config, "1".equals(keys.get("runtime.votequorum.two_node"))),
                            expectedVotes,
                            Integer.parseInt(field(quorumtool, "Quorum")),
                            field(quorumtool, "Quorate").equals("Yes"),
                            JOINED.matcher(cmapctl)
                                    .results()
                                    .map(member -> Integer.parseInt(member.group(1)))
                                    .sorted()
                                    .toList()),
                    Optional.ofNullable(keys.get("nodelist.local_node_pos"))
                            .map(Integer::parseInt)
                            .filter(position -> position < seats.size())
                            .map(seats::get));
        } catch (IllegalArgumentException | UnusableException e) {
            // The keys are read one by one, so a reload in between can leave an entry incomplete.
            throw new IOException("The running ring cannot be read: " + Log.describe(e), e);
        }
    }

    /** Has every node in this partition read its own file. Only this node's refusal is heard of. */
    static synchronized void reload() throws IOException {
        ProgramRunner.Result reloaded = RELOADING.run("corosync-cfgtool", "-R");
        if (reloaded.output().contains("CS_ERR_INVALID_PARAM")) {
            throw new UnusableException("corosync refused to reload the file. Its log says why.");
        }
        reloaded.required();
    }

    /** For the whole partition. corosync refuses fewer than are present. */
    static void expectVotes(int votes) throws IOException {
        TOOLS.run("corosync-quorumtool", "-e", Integer.toString(votes)).required();
    }

    /** Why corosync would not start with the file. */
    static Optional<String> objectionTo(Path file) throws IOException {
        return TOOLS.run("corosync", "-t", "-c", file.toString())
                .complaint()
                .map(text -> text.replace(file + ":", "line "));
    }

    private static String field(String quorumtool, String name) throws IOException {
        Matcher field =
                Pattern.compile("^" + name + ": +(\\w+)", Pattern.MULTILINE).matcher(quorumtool);
        if (!field.find()) {
            throw new IOException(
                    "corosync-quorumtool tells no quorum: " + ProgramRunner.lastLines(quorumtool.lines()));
        }
        return field.group(1);
    }
}
