package dev.holdfast.aggregates.axon;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.name.NameRules;
import dev.holdfast.aggregates.node.Node;
import dev.holdfast.aggregates.node.NodeRules;
import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.id.VolumeId;
import java.util.List;
import java.util.Optional;
import org.axonframework.commandhandling.CommandHandler;
import org.axonframework.messaging.MetaData;
import org.axonframework.modelling.command.AggregateCreationPolicy;
import org.axonframework.modelling.command.AggregateRoot;
import org.axonframework.modelling.command.CreationPolicy;

/**
 * The aggregates that Axon knows. Each takes its whole family of commands under one command name, and is created when
 * missing, so that its rules decide what a command for an unknown ID means.
 */
public final class Aggregates {
    public static final List<Class<? extends RuleAggregate<?, ?>>> ALL =
            List.of(ClusterAggregate.class, NodeAggregate.class, NameAggregate.class, VolumeAggregate.class);

    private static final List<Class<? extends Command>> FAMILIES =
            List.of(VolumeCommand.class, NodeCommand.class, NameCommand.class, ClusterCommand.class);

    private Aggregates() {}

    public static RuleAggregate<?, ?> of(String id, AggregateState state) {
        if (state instanceof AggregateState.OfVolume of) {
            return new VolumeAggregate().in(id, of.volume());
        } else if (state instanceof AggregateState.OfNode of) {
            return new NodeAggregate().in(id, of.node());
        } else if (state instanceof AggregateState.OfName of) {
            return new NameAggregate().in(id, of.holder());
        }
        return new ClusterAggregate().in(id, ((AggregateState.OfCluster) state).cluster());
    }

    /** The name under which the command's aggregate has subscribed to the command bus. */
    public static String commandName(Command command) {
        return FAMILIES.stream()
                .filter(family -> family.isInstance(command))
                .findFirst()
                .orElseThrow()
                .getName();
    }

    @AggregateRoot(type = "cluster")
    public static final class ClusterAggregate extends RuleAggregate<Cluster, ClusterCommand> {
        public ClusterAggregate() {
            super(new ClusterRules());
        }

        @CommandHandler
        @CreationPolicy(AggregateCreationPolicy.CREATE_IF_MISSING)
        Reply handle(ClusterCommand command, MetaData metadata) {
            return decide(command, metadata);
        }
    }

    @AggregateRoot(type = "node")
    public static final class NodeAggregate extends RuleAggregate<Node, NodeCommand> {
        public NodeAggregate() {
            super(new NodeRules());
        }

        @CommandHandler
        @CreationPolicy(AggregateCreationPolicy.CREATE_IF_MISSING)
        Reply handle(NodeCommand command, MetaData metadata) {
            return decide(command, metadata);
        }
    }

    @AggregateRoot(type = "volume-name")
    public static final class NameAggregate extends RuleAggregate<Optional<VolumeId>, NameCommand> {
        public NameAggregate() {
            super(new NameRules());
        }

        @CommandHandler
        @CreationPolicy(AggregateCreationPolicy.CREATE_IF_MISSING)
        Reply handle(NameCommand command, MetaData metadata) {
            return decide(command, metadata);
        }
    }

    @AggregateRoot(type = "volume")
    public static final class VolumeAggregate extends RuleAggregate<Volume, VolumeCommand> {
        public VolumeAggregate() {
            super(new VolumeRules());
        }

        @CommandHandler
        @CreationPolicy(AggregateCreationPolicy.CREATE_IF_MISSING)
        Reply handle(VolumeCommand command, MetaData metadata) {
            return decide(command, metadata);
        }
    }
}
