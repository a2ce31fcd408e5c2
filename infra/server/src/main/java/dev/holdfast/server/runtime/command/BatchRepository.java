package dev.holdfast.server.runtime.command;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.aggregates.axon.RuleAggregate;
import dev.holdfast.server.log.AppendBatch;
import dev.holdfast.server.log.Appender;
import dev.holdfast.server.log.StateCache;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.axonframework.messaging.unitofwork.UnitOfWork;
import org.axonframework.modelling.command.AbstractRepository;
import org.axonframework.modelling.command.inspection.AnnotatedAggregate;
import org.jspecify.annotations.Nullable;

/** Loads aggregates from the {@link AppendBatch} of the thread that sends the command, and saves their events to it. That batch is the only lock that they need. */
final class BatchRepository extends AbstractRepository<RuleAggregate, AnnotatedAggregate<RuleAggregate>> {
    private final Appender appender;

    BatchRepository(Appender appender) {
        super(new AbstractRepository.Builder<RuleAggregate>(RuleAggregate.class) {});
        this.appender = appender;
    }

    @Override
    protected AnnotatedAggregate<RuleAggregate> doLoad(String id, @Nullable Long expectedVersion) {
        AggregateState state = appender.current()
                .orElseThrow()
                .stateOf(id)
                .map(StateCache.Folded::state)
                .orElse(null);
        return managed(new RuleAggregate(id, state));
    }

    @Override
    protected AnnotatedAggregate<RuleAggregate> doCreateNew(Callable<RuleAggregate> factory) throws Exception {
        return managed(factory.call());
    }

    @Override
    protected void doSave(AnnotatedAggregate<RuleAggregate> aggregate) {
        RuleAggregate root = aggregate.getAggregateRoot();
        AppendBatch batch = appender.current().orElseThrow();
        root.changes()
                .ifPresent(
                        changes -> changes.events().forEach(event -> batch.append(changes.type(), root.id(), event)));
    }

    /** An aggregate's end is an event like any other. */
    @Override
    protected void doDelete(AnnotatedAggregate<RuleAggregate> aggregate) {
        doSave(aggregate);
    }

    /** Axon would share an instance among all commands of the sagas' transaction, but only the batch has the state after each. */
    @Override
    protected Map<String, AnnotatedAggregate<RuleAggregate>> managedAggregates(UnitOfWork<?> unit) {
        return unit.getOrComputeResource("aggregates", unused -> new HashMap<>());
    }

    /** It has no event bus, since the processors read the events from the log. */
    private AnnotatedAggregate<RuleAggregate> managed(RuleAggregate root) {
        return AnnotatedAggregate.initialize(root, aggregateModel(), null);
    }
}
