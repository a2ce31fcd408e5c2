package dev.holdfast.cli.cluster;

import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.commands.value.NodeName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The state of the keys for NBD, for people. */
final class KeysText {
    private KeysText() {}

    static List<String> describe(KeysInfo keys) {
        List<String> lines = new ArrayList<>();
        lines.add(
                switch (keys.state()) {
                    case NONE -> "There are no keys yet. They are made once every node reaches the server by https.";
                    case SHARED ->
                        "All nodes share one key, until each runs 0.4.0 or later and the upgrade is finalised.";
                    case ROTATING -> "A rotation began at " + keys.createdAt() + ".";
                    case CURRENT ->
                        "Each pair of nodes has its own keys, made at " + keys.createdAt()
                                + ". No older key has been valid since " + keys.finishedAt() + ".";
                });
        if (!keys.waitingFor().isEmpty()) {
            lines.add("Waiting for: " + join(keys.waitingFor()) + ".");
        }
        if (!keys.behind().isEmpty()) {
            lines.add("These keep the keys that they have until their agents fetch the new ones: " + join(keys.behind())
                    + ".");
        }
        return lines;
    }

    private static String join(List<NodeName> nodes) {
        return nodes.stream().map(NodeName::value).collect(Collectors.joining(", "));
    }
}
