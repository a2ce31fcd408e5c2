package dev.holdfast.aggregates.axon;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Recorded;
import org.axonframework.eventhandling.DomainEventMessage;
import org.axonframework.eventsourcing.EventSourcingHandler;
import org.axonframework.messaging.MetaData;
import org.axonframework.modelling.command.AggregateIdentifier;
import org.axonframework.modelling.command.AggregateLifecycle;
import org.jspecify.annotations.Nullable;

/** The Axon side of an aggregate: it replays events into {@link Rules#evolve} and applies what {@link Rules#decide} returns. */
public abstract class RuleAggregate<S, C extends Command> {
    /** The key of the {@link Request} in a command's metadata. */
    public static final String REQUEST = "request";

    private final Rules<S, C> rules;

    @AggregateIdentifier
    private @Nullable String id;

    private S state;

    RuleAggregate(Rules<S, C> rules) {
        this.rules = rules;
        this.state = rules.initial();
    }

    final Reply decide(C command, MetaData metadata) {
        id = command.aggregateId();
        Decision decision = rules.decide(state, command, (Request) requireNonNull(metadata.get(REQUEST)));
        for (Recorded recorded : decision.events()) {
            AggregateLifecycle.apply(recorded.event(), MetaData.with(EventMetadata.WHOLE, recorded));
        }
        return decision.reply();
    }

    @EventSourcingHandler
    final void on(Event event, DomainEventMessage<?> message) {
        id = message.getAggregateIdentifier();
        state = rules.evolve(state, EventMetadata.whole(message.getMetaData()));
    }

    final RuleAggregate<S, C> in(String aggregateId, S folded) {
        id = aggregateId;
        state = folded;
        return this;
    }

    public final @Nullable String id() {
        return id;
    }
}
