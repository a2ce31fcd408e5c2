package dev.holdfast.cli.cluster;

import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.cli.text.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cluster, for people. */
final class ClusterText {
    private ClusterText() {}

    static List<String> describe(ClusterInfo cluster) {
        ClusterInfo.RingInfo ring = cluster.ring();
        Table members = new Table().row("NAME", "STATE", "VOTER", "ONLINE", "RUNNING RING", "WAITING ON");
        cluster.members()
                .forEach(member -> members.row(
                        member.name(),
                        member.state(),
                        member.voter(),
                        member.online(),
                        running(member.running()),
                        member.waitingOn()));
        List<String> lines = new ArrayList<>(new Table()
                .field("ID", cluster.id())
                .field("State", cluster.state())
                .field("Version", cluster.version() + " (server " + cluster.serverVersion() + ")")
                .field("Ring", ring == null ? "none" : ring.name() + ", config_version " + ring.configVersion())
                .field("Expected votes", cluster.expectedVotes())
                .field("Quorum", cluster.quorum() + (cluster.twoNode() ? " (two-node mode)" : ""))
                .field("Quorate", cluster.quorate())
                .field("Failures tolerated", cluster.failuresTolerated())
                .above(members));
        if (!cluster.drift().isEmpty()) {
            Table drift = new Table().row("DRIFT", "NODE", "DETAIL");
            cluster.drift().forEach(each -> drift.row(each.kind(), each.node(), each.detail()));
            lines.add("");
            lines.addAll(drift.lines());
        }
        return lines;
    }

    private static String running(ClusterInfo.@Nullable RunningRingInfo ring) {
        return ring == null
                ? ""
                : "version " + ring.configVersion() + ", " + ring.votesPresent() + " of " + ring.expectedVotes()
                        + " votes" + (ring.quorate() ? "" : ", no quorum");
    }
}
