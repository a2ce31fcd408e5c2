package dev.holdfast.server.runtime.processor;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.axon.OperationSaga;
import dev.holdfast.sagas.axon.SagaRuntime;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.EventTail;
import dev.holdfast.server.log.LogEnd;
import dev.holdfast.server.log.LogSource;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.runtime.kafka.KafkaFeed;
import dev.holdfast.server.runtime.saga.VolumeSagaRunner;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.writer.OrderHandler;
import dev.holdfast.server.views.writer.ViewHandler;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.axonframework.common.AxonThreadFactory;
import org.axonframework.config.Configurer;
import org.axonframework.config.DefaultConfigurer;
import org.axonframework.config.EventProcessingConfigurer;
import org.axonframework.eventhandling.PropagatingErrorHandler;
import org.axonframework.modelling.saga.repository.NoResourceInjector;
import org.axonframework.serialization.Serializer;

/**
 * The four readers of the log: views, orders, sagas and Kafka. Each is one of Axon's processors with a token of its own, so none holds up another.
 */
@Singleton
public record Processors(
        EventLog log,
        EventTail tail,
        ViewReader reader,
        ViewHandler views,
        OrderHandler orders,
        VolumeSagaRunner sagas,
        KafkaFeed feed,
        Transactions transactions,
        DataSource database,
        Sql sql,
        LaunchSettings launch,
        LogEnd end) {
    private static final String VIEWS = "views";
    private static final String ORDERS = "orders";
    private static final String SAGAS = "sagas";
    private static final String KAFKA = "kafka";
    private static final long RETRY_MILLIS = 1000;
    private static final int BATCH = 500;

    /** Returns what stops them. */
    public Runnable start() {
        Serializer serializer = new NamedSerializer();
        Configurer configurer = DefaultConfigurer.defaultConfiguration(false)
                .configureSerializer(unused -> serializer)
                .configureTransactionManager(unused -> transactions)
                .configureResourceInjector(unused -> NoResourceInjector.INSTANCE)
                .configureCorrelationDataProviders(unused -> List.of())
                .registerComponent(SagaRuntime.class, unused -> sagas);
        register(configurer
                .eventProcessing()
                .registerTokenStore(unused -> new FencedTokenStore(
                        database, serializer, sql, launch.instance().id(), end))
                .registerSagaStore(unused -> new BatchedSagaStore(sql, serializer)));
        return configurer.start()::shutdown;
    }

    private void register(EventProcessingConfigurer processing) {
        // By default Axon logs a handler's exception and goes on, which would leave a saga stuck or a view wrong.
        processing.registerDefaultListenerInvocationErrorHandler(unused -> PropagatingErrorHandler.instance());
        add(processing, VIEWS, reader.source(), views);
        add(
                processing,
                ORDERS,
                new LogSource(log, tail, LogSource.SHORT_WAIT, logged -> logged.event() instanceof OrderIssued),
                orders);
        add(processing, KAFKA, new LogSource(log, tail, LogSource.LONG_WAIT, logged -> false), feed);
        add(processing, SAGAS, new LogSource(log, tail, LogSource.LONG_WAIT, Processors::mayLeadToACommand), sagas);
        processing.registerSaga(OperationSaga.class).assignHandlerTypesMatching(SAGAS, OperationSaga.class::equals);
        // Most events concern no saga, and Axon takes long to find that out.
        processing.registerHandlerInterceptor(
                SAGAS,
                unused -> (unit, chain) ->
                        concernsSagas(PositionedMessage.logged(unit.getMessage().getMetaData()))
                                ? chain.proceed()
                                : true);
    }

    private void add(EventProcessingConfigurer processing, String name, LogSource source, Object handler) {
        // With one thread to fetch and to work, a batch has all the events that there are, and not just the first few.
        ScheduledExecutorService thread = impatient(name);
        processing.registerEventHandler(unused -> handler).assignHandlerTypesMatching(name, handler.getClass()::equals);
        processing.registerPooledStreamingEventProcessor(
                name,
                unused -> source,
                (configuration, builder) -> builder.initialSegmentCount(1)
                        .initialToken(unused -> source.createTailToken())
                        .tokenClaimInterval(RETRY_MILLIS)
                        .coordinatorExecutor(thread)
                        .workerExecutor(thread)
                        .batchSize(BATCH));
    }

    /** Whether a saga, or a release, does anything about it. */
    private static boolean concernsSagas(Logged logged) {
        return Sagas.mayConcernOne(logged.event())
                || Sagas.relay(logged.event(), logged.aggregateId()).isPresent();
    }

    private static boolean mayLeadToACommand(Logged logged) {
        return concernsSagas(logged)
                && !(logged.event() instanceof StepStarted || logged.event() instanceof OperationEnded);
    }

    /** After errors Axon backs off for up to a minute, and a volume's I/O may be held until a saga gets going again. */
    private static ScheduledExecutorService impatient(String name) {
        return new ScheduledThreadPoolExecutor(1, new AxonThreadFactory("holdfast-" + name)) {
            @Override
            public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
                return super.schedule(task, Math.min(unit.toMillis(delay), RETRY_MILLIS), TimeUnit.MILLISECONDS);
            }
        };
    }
}
