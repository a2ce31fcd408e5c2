package dev.holdfast.server.runtime.recovery;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** The nodes that wait for a recovery of their own. A node talks to one server, which tells the others. */
final class WaitingNodes {
    /** It holds for one generation, so news from before a recovery cannot outlast it. */
    record News(NodeRef node, int generation, boolean waits) {}

    private final Map<NodeId, News> waiting = new ConcurrentHashMap<>();
    private final BiConsumer<NodeId, News> others;

    /** {@code link} is given what hears the other servers, and returns what tells them. */
    WaitingNodes(UnaryOperator<BiConsumer<NodeId, News>> link) {
        this.others = link.apply(this::take);
    }

    /** Told each time, for a server that has started since. */
    void add(NodeRef node, int generation) {
        share(new News(node, generation, true));
    }

    void remove(NodeRef node, int generation) {
        if (waiting.containsKey(node.id())) {
            share(new News(node, generation, false));
        }
    }

    Optional<NodeRef> find(NodeId node, int generation) {
        return Optional.ofNullable(waiting.get(node))
                .filter(news -> news.generation() == generation)
                .map(News::node);
    }

    Optional<NodeRef> any(int generation) {
        return waiting.keySet().stream()
                .flatMap(node -> find(node, generation).stream())
                .findFirst();
    }

    void clear() {
        waiting.clear();
    }

    private void share(News news) {
        take(news.node().id(), news);
        others.accept(news.node().id(), news);
    }

    private void take(NodeId node, News news) {
        if (news.waits()) {
            waiting.put(node, news);
        } else {
            waiting.remove(node);
        }
    }
}
