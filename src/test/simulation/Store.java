package simulation;

import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.Text;
import dev.holdfast.sagas.Sagas;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One kind of aggregate: the production rules, over states kept in a map. */
final class Store<S, C extends Command> {
    private final Rules<S, C> rules;
    private final Class<C> family;
    private final AggregateType type;
    private final Map<String, S> states = new LinkedHashMap<>();
    private final Map<String, Long> sequences = new HashMap<>();

    Store(Rules<S, C> rules, Class<C> family, AggregateType type) {
        this.rules = rules;
        this.family = family;
        this.type = type;
    }

    boolean takes(Command command) {
        return family.isInstance(command);
    }

    S state(Text id) {
        return states.getOrDefault(
                id instanceof TargetName target ? TargetCommand.aggregateId(target) : id.value(), rules.initial());
    }

    Collection<S> states() {
        return states.values();
    }

    Reply rehearse(Command command, Origin origin, World world) {
        return rules.decide(
                        states.getOrDefault(command.aggregateId(), rules.initial()),
                        family.cast(command),
                        new Request(origin, null, world.ids, Sagas.FLOWS))
                .reply();
    }

    Reply send(Command command, Origin origin, World world, List<Logged> log) {
        String id = command.aggregateId();
        S state = states.getOrDefault(id, rules.initial());
        Decision decision =
                rules.decide(state, family.cast(command), new Request(origin, null, world.ids, Sagas.FLOWS));
        for (Recorded recorded : decision.events()) {
            state = rules.evolve(state, recorded);
            states.put(id, state);
            log.add(new Logged(
                    log.size() + 1L, world.now(), type, id, sequences.merge(id, 1L, Long::sum) - 1, recorded));
            world.note("   ", recorded.subject(), recorded.event());
        }
        return decision.reply();
    }
}
