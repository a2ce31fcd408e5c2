package dev.holdfast.server.axon;

import dev.holdfast.sagas.axon.OperationSaga;
import dev.holdfast.sagas.axon.ReleaseHandler;
import dev.holdfast.sagas.axon.SagaRuntime;
import dev.holdfast.server.kafka.KafkaFeed;
import dev.holdfast.server.log.LogSource;
import dev.holdfast.server.log.LogSources;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.saga.SagaRunner;
import dev.holdfast.server.view.OrderHandler;
import dev.holdfast.server.view.ViewHandler;
import jakarta.inject.Singleton;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.axonframework.common.AxonThreadFactory;
import org.axonframework.config.Configurer;
import org.axonframework.config.EventProcessingConfigurer;
import org.axonframework.eventhandling.PropagatingErrorHandler;

/**
 * The four readers of the log: views, orders, sagas and Kafka. Each has a token of its own, so none holds up another.
 */
@Singleton
public final class Processors {
    private static final String VIEWS = "views";
    private static final String ORDERS = "orders";
    private static final String SAGAS = "sagas";
    private static final String KAFKA = "kafka";
    private static final long RETRY_MILLIS = 1000;
    private static final int BATCH = 500;

    private final LogSources sources;
    private final ViewHandler views;
    private final OrderHandler orders;
    private final SagaRunner sagas;
    private final KafkaFeed feed;

    Processors(LogSources sources, ViewHandler views, OrderHandler orders, SagaRunner sagas, KafkaFeed feed) {
        this.sources = sources;
        this.views = views;
        this.orders = orders;
        this.sagas = sagas;
        this.feed = feed;
    }

    public void register(Configurer configurer) {
        configurer.registerComponent(SagaRuntime.class, unused -> sagas);
        EventProcessingConfigurer processing = configurer.eventProcessing();
        // By default Axon logs a handler's exception and goes on, which would leave a saga stuck or a view wrong.
        processing.registerDefaultListenerInvocationErrorHandler(unused -> PropagatingErrorHandler.instance());
        add(processing, VIEWS, sources.views(), views);
        add(processing, ORDERS, sources.orders(), orders);
        add(processing, KAFKA, sources.kafka(), feed);
        add(processing, SAGAS, sources.sagas(), new ReleaseHandler());
        processing.registerSaga(OperationSaga.class).assignHandlerTypesMatching(SAGAS, OperationSaga.class::equals);
        // Most events concern no saga, and Axon takes long to find that out.
        processing.registerHandlerInterceptor(
                SAGAS,
                unused -> (unit, chain) -> LogSources.concernsSagas(
                                PositionedMessage.logged(unit.getMessage().getMetaData()))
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
