package chaos;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.Node;

/** Cuts in the network. Each method returns whether it found a target, and only once the cut is mended. */
record Partitions(Cluster cluster, Claims claims, Network network) {
    boolean cutOffNode(Attempt attempt) {
        return attempt.onOneOf(cluster.nodes(), node -> cutOff(attempt, node, attempt::hold));
    }

    /** From the server and from every other node. */
    boolean cutOff(Attempt attempt, Node node, Runnable meanwhile) {
        Stream<Network.Host> others =
                cluster.nodes().stream().filter(other -> !other.equals(node)).map(this::host);
        List<Network.Link> links = Stream.concat(Stream.of(network.server()), others)
                .flatMap(other -> between(host(node), other).stream())
                .toList();
        return claims.with(
                node + "'s network", () -> attempt.inject(node, Set.of(node.name()), () -> cut(links, meanwhile)));
    }

    /** The node's engines and replicas go on serving. */
    boolean cutFromServer(Attempt attempt) {
        return attempt.onOneOf(
                cluster.nodes(),
                node -> claims.with(
                        node + "'s network",
                        () -> attempt.inject(node, () -> cut(between(host(node), network.server()), attempt::hold))));
    }

    /** Both still reach the server. Half of these cuts are in one direction only. */
    boolean cutBetweenNodes(Attempt attempt) {
        List<Node> order = attempt.shuffled(cluster.nodes());
        Node from = order.get(0);
        Node to = order.get(1);
        boolean oneWay = attempt.random().nextBoolean();
        List<Network.Link> links =
                oneWay ? List.of(new Network.Link(host(from), host(to))) : between(host(from), host(to));
        attempt.inject(
                from + (oneWay ? " to " : " and ") + to,
                Set.of(from.name(), to.name()),
                () -> cut(links, attempt::hold));
        return true;
    }

    private Network.Host host(Node node) {
        return network.host(node.name());
    }

    private static List<Network.Link> between(Network.Host one, Network.Host other) {
        return List.of(new Network.Link(one, other), new Network.Link(other, one));
    }

    private void cut(List<Network.Link> links, Runnable meanwhile) {
        links.forEach(network::cut);
        try {
            meanwhile.run();
        } finally {
            links.forEach(network::mend);
        }
    }
}
