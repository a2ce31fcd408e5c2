package dev.holdfast.server.axon;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.axon.Aggregates;
import dev.holdfast.commands.Command;
import dev.holdfast.server.boot.Launch;
import dev.holdfast.server.log.KnownEnd;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.axonframework.commandhandling.CommandBus;
import org.axonframework.commandhandling.SimpleCommandBus;
import org.axonframework.common.lock.NullLockFactory;
import org.axonframework.config.AggregateConfigurer;
import org.axonframework.config.Configuration;
import org.axonframework.config.Configurer;
import org.axonframework.config.DefaultConfigurer;
import org.axonframework.eventhandling.tokenstore.TokenStore;
import org.axonframework.modelling.command.VersionedAggregateIdentifier;
import org.axonframework.modelling.saga.repository.NoResourceInjector;
import org.axonframework.modelling.saga.repository.SagaStore;
import org.axonframework.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** The Axon configuration. There is no Quarkus extension for it, so it is put together here. */
@Singleton
public final class Axon {
    private final Serializer serializer = new NamedSerializer();
    private final TurnEventStore events;
    private final TokenStore tokens;
    private final SagaStore<Object> sagas;
    private final Transactions transactions;
    private volatile @Nullable Configuration configuration;

    Axon(TurnEventStore events, Transactions transactions, DataSource database, Sql sql, Launch launch, KnownEnd end) {
        this.events = events;
        this.tokens = new FencedTokens(database, serializer, sql, launch.run().id(), end);
        this.sagas = new BatchedSagas(sql, serializer);
        this.transactions = transactions;
    }

    public void start(Consumer<Configurer> processors) {
        Configurer configurer = DefaultConfigurer.defaultConfiguration(false)
                .configureSerializer(unused -> serializer)
                .configureMessageSerializer(unused -> serializer)
                .configureEventSerializer(unused -> serializer)
                .configureTransactionManager(unused -> transactions)
                .configureResourceInjector(unused -> NoResourceInjector.INSTANCE)
                .configureCorrelationDataProviders(unused -> List.of())
                // A command is always in its turn's transaction.
                .configureCommandBus(unused -> SimpleCommandBus.builder().build())
                .configureEventStore(unused -> events);
        Aggregates.ALL.forEach(type -> configurer.configureAggregate(routed(type)));
        configurer.eventProcessing().registerTokenStore(unused -> tokens).registerSagaStore(unused -> sagas);
        processors.accept(configurer);
        Configuration built = configurer.buildConfiguration();
        configuration = built;
        built.start();
    }

    public void stop() {
        requireNonNull(configuration).shutdown();
    }

    CommandBus commandBus() {
        return requireNonNull(configuration).commandBus();
    }

    /** Commands carry no Axon annotation to name their aggregate, and their turn is the only lock that they need. */
    @SuppressWarnings("deprecation")
    private static <A> AggregateConfigurer<A> routed(Class<A> type) {
        return AggregateConfigurer.defaultConfiguration(type)
                .configureLockFactory(unused -> NullLockFactory.INSTANCE)
                .configureCommandTargetResolver(unused -> message ->
                        new VersionedAggregateIdentifier(((Command) message.getPayload()).aggregateId(), null));
    }
}
