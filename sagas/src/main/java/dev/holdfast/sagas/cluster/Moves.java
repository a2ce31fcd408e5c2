package dev.holdfast.sagas.cluster;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.ClusterCommand.Advance;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NodeCommand.RetireNode;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the sagas of nodes and of the cluster want done now, and what each of the others waits for. */
public final class Moves {
    private static final int REASONS_SHOWN = 5;

    private final List<Move> moves = new ArrayList<>();
    private final Map<String, String> waiting = new HashMap<>();

    /** Commands for one transaction, which a refusal of any of them undoes. {@code dismissed} has the nodes whose membership it may end. */
    public record Move(List<Command> commands, Origin origin, List<NodeRef> dismissed) {}

    public List<Move> moves() {
        return List.copyOf(moves);
    }

    /** By the ID of the operation, or of the member that waits for a seat. */
    public Optional<String> waitingOn(Text id) {
        return Optional.ofNullable(waiting.get(id.value()));
    }

    public void send(Command command, Origin origin) {
        moves.add(new Move(List.of(command), origin, List.of()));
    }

    public void advance(ClusterOperation work, List<NodeId> up) {
        send(new Advance(work.id(), work.lastEvent(), up), work.elsewhere());
    }

    /** The last step of a membership. Each node confirms that it is empty, in the same transaction. */
    public void dismiss(ClusterSnapshot site, ClusterOperation work, List<NodeRef> nodes) {
        Stream<Command> retirements =
                nodes.stream().filter(node -> site.status(node).isPresent()).map(node -> new RetireNode(node.id()));
        moves.add(new Move(
                Stream.concat(retirements, Stream.of(new Advance(work.id(), work.lastEvent(), List.of())))
                        .toList(),
                work.elsewhere(),
                nodes));
    }

    public void waitOn(Text id, String what) {
        waiting.put(id.value(), what);
    }

    public void waitOn(Text id, List<String> reasons) {
        waitOn(id, summary(reasons));
    }

    public static String summary(List<String> reasons) {
        int more = reasons.size() - REASONS_SHOWN;
        return reasons.stream()
                .limit(REASONS_SHOWN)
                .collect(Collectors.joining("; ", "", more > 0 ? "; and " + more + " more" : ""));
    }
}
