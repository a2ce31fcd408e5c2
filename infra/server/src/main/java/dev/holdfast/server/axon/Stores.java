package dev.holdfast.server.axon;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.aggregates.axon.Aggregates;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.boot.Launch;
import dev.holdfast.server.log.Checkpoints;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.Fold;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.axonframework.common.jdbc.ConnectionProvider;
import org.axonframework.common.jdbc.DataSourceConnectionProvider;
import org.axonframework.eventhandling.DomainEventMessage;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.GenericDomainEventMessage;
import org.axonframework.eventhandling.tokenstore.TokenStore;
import org.axonframework.eventhandling.tokenstore.jdbc.JdbcTokenStore;
import org.axonframework.eventhandling.tokenstore.jdbc.TokenSchema;
import org.axonframework.eventsourcing.eventstore.DomainEventStream;
import org.axonframework.eventsourcing.eventstore.EmbeddedEventStore;
import org.axonframework.eventsourcing.eventstore.EventStore;
import org.axonframework.eventsourcing.eventstore.jdbc.EventSchema;
import org.axonframework.eventsourcing.eventstore.jdbc.JdbcEventStorageEngine;
import org.axonframework.eventsourcing.eventstore.jpa.SQLStateResolver;
import org.axonframework.modelling.saga.repository.SagaStore;
import org.axonframework.modelling.saga.repository.jdbc.JdbcSagaStore;
import org.axonframework.modelling.saga.repository.jdbc.PostgresSagaSqlSchema;
import org.axonframework.modelling.saga.repository.jdbc.SagaSchema;
import org.axonframework.serialization.Serializer;

/** Axon's JDBC stores, on the tables of the migrations. Its JPA stores are slower, and their sequences let processors miss events. */
@Singleton
final class Stores {

    private final Serializer serializer = new NamedSerializer();
    private final ConnectionProvider connections;
    private final Transactions transactions;
    private final Sequencer sequencer;
    private final Launch launch;
    private final Sql sql;
    private final Fold<AggregateState> states;

    Stores(
            DataSource database,
            Transactions transactions,
            Sequencer sequencer,
            EventLog log,
            Checkpoints checkpoints,
            Launch launch,
            Sql sql) {
        this.sql = sql;
        this.states = new Fold<>("rules", AggregateState.class, AggregateState::after, log, checkpoints);
        this.connections = new DataSourceConnectionProvider(database);
        this.transactions = transactions;
        this.sequencer = sequencer;
        this.launch = launch;
    }

    Serializer serializer() {
        return serializer;
    }

    EventStore events() {
        EventSchema schema = EventSchema.builder()
                .eventTable("events")
                .globalIndexColumn("global_index")
                .eventIdentifierColumn("id")
                .typeColumn("aggregate_type")
                .aggregateIdentifierColumn("aggregate_id")
                .sequenceNumberColumn("sequence")
                .timestampColumn("time")
                .payloadTypeColumn("type")
                .payloadRevisionColumn("revision")
                .payloadColumn("payload")
                .metaDataColumn("metadata")
                .build();
        Storage storage = new Storage(
                states,
                JdbcEventStorageEngine.builder()
                        .connectionProvider(connections)
                        .transactionManager(transactions)
                        .schema(schema)
                        .eventSerializer(serializer)
                        .snapshotSerializer(serializer)
                        .persistenceExceptionResolver(new SQLStateResolver("23505")));
        return new EmbeddedEventStore(
                EmbeddedEventStore.builder().storageEngine(storage).optimizeEventConsumption(false)) {
            @Override
            protected Optional<DomainEventMessage<?>> handleSnapshotReadingError(
                    String aggregateId, Throwable failure) {
                // Axon would go on without a snapshot, and so take the aggregate for a new one.
                throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
            }

            @Override
            protected void afterCommit(List<? extends EventMessage<?>> events) {
                sequencer.wake();
            }
        };
    }

    TokenStore tokens() {
        TokenSchema schema = TokenSchema.builder()
                .setTokenTable("processor_tokens")
                .setProcessorNameColumn("processor")
                .setSegmentColumn("segment")
                .setTokenColumn("token")
                .setTokenTypeColumn("token_type")
                .setTimestampColumn("claimed_at")
                .setOwnerColumn("owner")
                .build();
        return new FencedTokens(
                JdbcTokenStore.builder()
                        .connectionProvider(connections)
                        .serializer(serializer)
                        .schema(schema),
                sql,
                launch.run().id());
    }

    SagaStore<Object> sagas() {
        SagaSchema schema = SagaSchema.builder()
                .sagaEntryTable("sagas")
                .associationValueEntryTable("saga_associations")
                .sagaIdColumn("saga_id")
                .sagaTypeColumn("saga_type")
                .revisionColumn("revision")
                .serializedSagaColumn("state")
                .associationKeyColumn("association_key")
                .associationValueColumn("association_value")
                .build();
        return JdbcSagaStore.builder()
                .connectionProvider(connections)
                .serializer(serializer)
                .sqlSchema(new PostgresSagaSqlSchema(schema))
                .build();
    }

    private static final class Storage extends JdbcEventStorageEngine {
        private final Fold<AggregateState> states;

        Storage(Fold<AggregateState> states, Builder builder) {
            super(builder);
            this.states = states;
        }

        /** The whole history, folded. */
        @Override
        public Optional<DomainEventMessage<?>> readSnapshot(String aggregateId) {
            return states.latest(aggregateId)
                    .map(folded -> new GenericDomainEventMessage<>(
                            TypeNames.spell(folded.type()),
                            aggregateId,
                            folded.sequence(),
                            Aggregates.of(aggregateId, folded.state())));
        }

        /** Axon asks for what follows the snapshot, which under the aggregate's lock is nothing. */
        @Override
        public DomainEventStream readEvents(String aggregateId, long firstSequenceNumber) {
            return DomainEventStream.empty();
        }

        /** Rules choose event IDs, because one event of a decision names another as its cause. Axon would make up its own. */
        @Override
        protected void appendEvents(List<? extends EventMessage<?>> events, Serializer serializer) {
            super.appendEvents(
                    events.stream()
                            .map(event -> withOwnId((DomainEventMessage<?>) event))
                            .toList(),
                    serializer);
        }

        private static EventMessage<?> withOwnId(DomainEventMessage<?> event) {
            return new GenericDomainEventMessage<>(
                    event.getType(),
                    event.getAggregateIdentifier(),
                    event.getSequenceNumber(),
                    event.getPayload(),
                    event.getMetaData(),
                    (String) requireNonNull(event.getMetaData().get(EventMetadata.ID)),
                    event.getTimestamp().truncatedTo(ChronoUnit.MILLIS));
        }

        @Override
        protected void writeTimestamp(PreparedStatement statement, int index, Instant time) throws SQLException {
            statement.setObject(index, time.atOffset(ZoneOffset.UTC));
        }

        @Override
        protected Object readTimeStamp(ResultSet row, String column) throws SQLException {
            return row.getObject(column, OffsetDateTime.class).toInstant();
        }
    }
}
