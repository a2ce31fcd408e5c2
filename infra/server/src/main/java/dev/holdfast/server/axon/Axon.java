package dev.holdfast.server.axon;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.axon.Aggregates;
import dev.holdfast.commands.Command;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.util.function.Consumer;
import org.axonframework.commandhandling.CommandBus;
import org.axonframework.config.AggregateConfigurer;
import org.axonframework.config.Configuration;
import org.axonframework.config.Configurer;
import org.axonframework.config.DefaultConfigurer;
import org.axonframework.modelling.command.VersionedAggregateIdentifier;
import org.jspecify.annotations.Nullable;

/** The Axon configuration. There is no Quarkus extension for it, so it is put together here. */
@Singleton
public final class Axon {
    private final Stores stores;
    private final Transactions transactions;
    private volatile @Nullable Configuration configuration;

    Axon(Stores stores, Transactions transactions) {
        this.stores = stores;
        this.transactions = transactions;
    }

    public void start(Consumer<Configurer> processors) {
        Configurer configurer = DefaultConfigurer.defaultConfiguration(false)
                .configureSerializer(unused -> stores.serializer())
                .configureMessageSerializer(unused -> stores.serializer())
                .configureEventSerializer(unused -> stores.serializer())
                .configureTransactionManager(unused -> transactions)
                .configureEventStore(unused -> stores.events());
        Aggregates.ALL.forEach(type -> configurer.configureAggregate(routed(type)));
        configurer
                .eventProcessing()
                .registerTokenStore(unused -> stores.tokens())
                .registerSagaStore(unused -> stores.sagas());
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

    /** Commands carry no Axon annotation to name their aggregate. */
    @SuppressWarnings("deprecation")
    private static <A> AggregateConfigurer<A> routed(Class<A> type) {
        return AggregateConfigurer.defaultConfiguration(type)
                .configureCommandTargetResolver(unused -> message ->
                        new VersionedAggregateIdentifier(((Command) message.getPayload()).aggregateId(), null));
    }
}
