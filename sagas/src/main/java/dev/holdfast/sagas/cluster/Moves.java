package dev.holdfast.sagas.cluster;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the sagas of nodes and of the cluster want done now, and what each of the others waits for. */
public final class Moves {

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

    public void waitOn(Text id, String what) {
        waiting.put(id.value(), what);
    }

    void add(Move move) {
        moves.add(move);
    }
}
