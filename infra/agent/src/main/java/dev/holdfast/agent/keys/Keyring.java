package dev.holdfast.agent.keys;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Keys;
import dev.holdfast.api.agent.KeyProtocol.Pair;
import dev.holdfast.api.agent.KeyProtocol.Peer;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.order.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a node has, and the lines in which TLS takes them. A line is {@code identity:hex}, and an identity is the
 * client's node and the generation.
 *
 * @param shared the key of release 0.3.0
 * @param keys absent while that is the only one
 */
record Keyring(@Nullable String shared, @Nullable Keys keys) {
    static final Keyring EMPTY = new Keyring(null, null);

    /** Takes up the server's keys. Of the older ones, none stays for a member that has been removed or reclaimed. */
    Keyring updated(Keys given) {
        Map<NodeId, Peer> held = peers().stream().collect(Collectors.toMap(Peer::id, peer -> peer));
        List<Peer> peers = given.peers().stream()
                .map(peer -> merged(peer, held.get(peer.id()), given.keepOlder()))
                .toList();
        return new Keyring(
                given.keepOlder() ? shared : given.shared(),
                new Keys(given.digest(), given.stage(), null, given.keepOlder(), peers));
    }

    /** What the replica server accepts. With only the shared key that is one line, as an agent of 0.3.0 requires. */
    List<String> accepted() {
        return Stream.concat(
                        sharedLine().stream(),
                        peers().stream()
                                .flatMap(peer ->
                                        peer.pairs().stream().map(pair -> line(peer.id(), pair, pair.incoming()))))
                .toList();
    }

    /** The lines with which {@code self} reaches the node that has this {@link #nameOf name}. The first is the one to use now. */
    List<String> towards(NodeId self, String name) {
        long inUse = keys == null ? KeyProtocol.SHARED : keys.stage().generationInUse();
        List<String> lines = new ArrayList<>();
        peers().stream()
                .filter(peer -> peer.id().value().equals(name)
                        || peer.addresses().stream().map(Keyring::nameOf).anyMatch(name::equals))
                .limit(1)
                .flatMap(peer -> peer.pairs().stream())
                .forEach(pair ->
                        lines.add(pair.generation() == inUse ? 0 : lines.size(), line(self, pair, pair.outgoing())));
        sharedLine().ifPresent(line -> lines.add(inUse == KeyProtocol.SHARED ? 0 : lines.size(), line));
        return lines;
    }

    /** A name for the endpoint's node that is safe for a directory. */
    static String nameOf(Endpoint at) {
        NodeId node = at.nodeId();
        return node == null ? nameOf(KeyProtocol.address(at.host(), at.port())) : node.value();
    }

    private static String nameOf(String address) {
        return address.replaceAll("[^A-Za-z0-9.-]", "_");
    }

    private static Peer merged(Peer given, @Nullable Peer held, boolean keepOlder) {
        if (held == null || !(given.incarnation() == null || given.incarnation().equals(held.incarnation()))) {
            return given;
        }
        List<Pair> pairs = new ArrayList<>(given.pairs());
        held.pairs().stream()
                .filter(old ->
                        keepOlder && given.pairs().stream().noneMatch(pair -> pair.generation() == old.generation()))
                .forEach(pairs::add);
        // A server that has lost its database knows neither the incarnation of an absent member nor any address.
        return new Peer(
                given.id(),
                held.incarnation(),
                given.addresses().isEmpty() ? held.addresses() : given.addresses(),
                pairs);
    }

    private List<Peer> peers() {
        return keys == null ? List.of() : keys.peers();
    }

    private Optional<String> sharedLine() {
        return Optional.ofNullable(shared).map(key -> KeyProtocol.USER + ":" + key);
    }

    private static String line(NodeId client, Pair pair, String key) {
        return client + "." + pair.generation() + ":" + key;
    }

    @Override
    public String toString() {
        return "Keyring[" + keys + "]";
    }
}
