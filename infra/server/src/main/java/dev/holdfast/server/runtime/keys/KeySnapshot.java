package dev.holdfast.server.runtime.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.agent.KeyProtocol.Keys;
import dev.holdfast.api.agent.KeyProtocol.Pair;
import dev.holdfast.api.agent.KeyProtocol.Peer;
import dev.holdfast.api.agent.KeyProtocol.Phase;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.server.support.Secrets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The secrets and the members at one moment. It derives each node's keys, and says whom a rotation waits for. */
final class KeySnapshot {
    /** A node whose agent is only restarting still serves, and would refuse keys that it has not fetched. */
    static final Duration ABSENCE = Duration.ofSeconds(30);

    /** A client may have read an old key just before its node took up the new one. */
    static final Duration HANDSHAKE = Duration.ofSeconds(2);

    private static final Version FIRST_WITH_PAIRS = new Version("0.4.0");
    private static final String HMAC = "HmacSHA256";

    /** {@code incarnation} stands for its credential. {@code since} is when it reached the holder's stage. */
    record Member(
            NodeId id,
            @Nullable String incarnation,
            @Nullable KeyHolder holder,
            Instant since) {
        List<String> addresses() {
            return holder == null ? List.of() : holder.addresses();
        }
    }

    private final KeySecrets secrets;
    private final Map<NodeId, Member> members = new LinkedHashMap<>();
    private final String digest;

    KeySnapshot(KeySecrets secrets, List<Member> members) {
        this.secrets = secrets;
        StringBuilder text = new StringBuilder(secrets.stage().toString());
        for (Member member : members) {
            this.members.put(member.id(), member);
            text.append(member.id()).append(member.incarnation()).append(member.addresses());
        }
        this.digest = Secrets.hash(text.toString());
    }

    KeySecrets secrets() {
        return secrets;
    }

    /** Changes whenever any node's keys do. It tells nothing of a secret. */
    String digest() {
        return digest;
    }

    Optional<Member> member(NodeId node) {
        return Optional.ofNullable(members.get(node));
    }

    Optional<KeyHolder> holder(NodeId node) {
        return member(node).map(Member::holder);
    }

    Stream<KeyHolder> holders() {
        return members.values().stream().flatMap(member -> Stream.ofNullable(member.holder()));
    }

    Keys keysOf(Member node) {
        Stage stage = secrets.stage();
        Map<Long, Mac> generations = new LinkedHashMap<>();
        Optional.ofNullable(secrets.current()).ifPresent(secret -> generations.put(stage.generation(), hmac(secret)));
        Optional.ofNullable(secrets.previous()).ifPresent(secret -> generations.put(stage.previous(), hmac(secret)));
        List<Peer> peers = new ArrayList<>();
        for (Member peer : members.values()) {
            List<Pair> pairs = new ArrayList<>();
            generations.forEach((generation, hmac) ->
                    pairs.add(new Pair(generation, derive(hmac, node, peer), derive(hmac, peer, node))));
            peers.add(new Peer(peer.id(), peer.incarnation(), peer.addresses(), pairs));
        }
        return new Keys(digest, stage, secrets.shared(), secrets.lacksPrevious(), peers);
    }

    /** Whether some member can use only the shared key, or could be rolled back to a release that can. */
    boolean needsSharedKey(Optional<Upgrade> upgrade, List<NodeView> nodes) {
        return holders().anyMatch(holder -> !holder.takesPairs())
                || !blockers(nodes, KeySnapshot::takesPairs).isEmpty()
                || upgrade.filter(Upgrade::open).stream()
                        .flatMap(open -> open.plan().nodes().stream())
                        .anyMatch(entry -> predatesPairs(entry.from()));
    }

    /** The nodes that keep the cluster from its next step. */
    List<NodeName> awaited(List<NodeView> nodes, Instant now) {
        return switch (secrets.state()) {
            case NONE ->
                blockers(
                        nodes,
                        (member, node) ->
                                member.holder() != null && member.holder().privateLink());
            case SHARED -> blockers(nodes, KeySnapshot::takesPairs);
            case ROTATING -> blockers(nodes, (member, node) -> isExcused(member, node, now) || hasSettled(member, now));
            case CURRENT -> List.of();
        };
    }

    /** The nodes that a rotation has gone on without. */
    List<NodeName> behind(List<NodeView> nodes, Instant now) {
        return switch (secrets.state()) {
            case NONE, SHARED -> List.of();
            case ROTATING -> blockers(nodes, (member, node) -> isCurrent(member) || !isExcused(member, node, now));
            case CURRENT -> blockers(nodes, (member, node) -> isCurrent(member));
        };
    }

    /** A member that has never said hello has no view, and holds nothing up. */
    private List<NodeName> blockers(List<NodeView> nodes, BiPredicate<Member, NodeView> ready) {
        return nodes.stream()
                .filter(node -> member(node.node().id())
                        .filter(member -> !ready.test(member, node))
                        .isPresent())
                .map(node -> node.node().name())
                .toList();
    }

    private boolean isCurrent(Member member) {
        return member.holder() != null && secrets.stage().equals(member.holder().stage());
    }

    private boolean hasSettled(Member member, Instant now) {
        return isCurrent(member)
                && (secrets.stage().phase() != Phase.USE
                        || member.since().plus(HANDSHAKE).isBefore(now));
    }

    private static boolean isExcused(Member member, NodeView node, Instant now) {
        KeyHolder holder = member.holder();
        Instant away = node.awaySince();
        return (holder != null && !(holder.privateLink() && holder.takesPairs()))
                || (away != null && away.plus(ABSENCE).isBefore(now));
    }

    /** An agent that was rolled back has said hello, even if its request for the key was lost. */
    private static boolean takesPairs(Member member, NodeView node) {
        return member.holder() != null
                && member.holder().takesPairs()
                && Version.of(node.description().version())
                        .filter(KeySnapshot::predatesPairs)
                        .isEmpty();
    }

    private static boolean predatesPairs(Version version) {
        return version.compareTo(FIRST_WITH_PAIRS) < 0;
    }

    private static String derive(Mac hmac, Member client, Member server) {
        String pair = client.id() + " " + client.incarnation() + " " + server.id() + " " + server.incarnation();
        return HexFormat.of().formatHex(hmac.doFinal(pair.getBytes(UTF_8)));
    }

    private static Mac hmac(String secret) {
        try {
            Mac hmac = Mac.getInstance(HMAC);
            hmac.init(new SecretKeySpec(HexFormat.of().parseHex(secret), HMAC));
            return hmac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
