package dev.holdfast.server.runtime.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.NodeName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

final class WaitingNodesTest {
    private static final NodeRef NODE = new NodeRef(new NodeId("node-" + "0".repeat(20)), new NodeName("late"));

    private final List<BiConsumer<NodeId, WaitingNodes.News>> listeners = new ArrayList<>();
    private final WaitingNodes first = server();
    private final WaitingNodes second = server();

    @Test
    void everyServerKnowsOfANodeUntilOneFindsItCurrent() {
        first.add(NODE, 2);
        assertThat(second.any(2)).contains(NODE);
        second.remove(NODE, 2);
        assertThat(first.any(2)).isEmpty();
    }

    @Test
    void newsFromBeforeARecoveryDoesNotCountAfterIt() {
        first.add(NODE, 2);
        assertThat(second.any(3)).isEmpty();
        assertThat(second.find(NODE.id(), 3)).isEmpty();
    }

    private WaitingNodes server() {
        return new WaitingNodes(own -> {
            listeners.add(own);
            return (node, news) -> listeners.stream()
                    .filter(other -> !other.equals(own))
                    .forEach(other -> other.accept(node, Json.read(Json.write(news), WaitingNodes.News.class)));
        });
    }
}
