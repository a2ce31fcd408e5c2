package dev.holdfast.aggregates.axon;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.aggregates.backup.TargetRules;
import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.name.NameRules;
import dev.holdfast.aggregates.node.NodeRules;
import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Recorded;
import java.util.List;
import java.util.Optional;
import org.axonframework.commandhandling.CommandHandler;
import org.axonframework.messaging.annotation.MetaDataValue;
import org.axonframework.modelling.command.AggregateIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate as Axon loads it for one command: its folded state, and the events that its rules decide on. Axon leads each
 * family of commands to its handler. An aggregate without events is in its initial state, so its rules also say what a command for an unknown ID means.
 */
public final class RuleAggregate {
    /** The key of the {@link Request} in a command's metadata. */
    public static final String REQUEST = "request";

    /** The events that are yet to be saved. */
    public record Changes(AggregateType type, List<Recorded> events) {}

    @AggregateIdentifier
    private final String id;

    private final @Nullable AggregateState state;
    private @Nullable Changes changes;

    public RuleAggregate(String id, @Nullable AggregateState state) {
        this.id = id;
        this.state = state;
    }

    /** The name under which the command's handler has subscribed, which is that of its family. */
    public static String commandName(Command command) {
        return command.getClass().getNestHost().getName();
    }

    public String id() {
        return id;
    }

    public Optional<Changes> changes() {
        return Optional.ofNullable(changes);
    }

    @CommandHandler
    Reply handle(VolumeCommand command, @MetaDataValue(REQUEST) Request request) {
        return keep(AggregateType.VOLUME, new VolumeRules().decide(AggregateState.volume(state), command, request));
    }

    @CommandHandler
    Reply handle(NodeCommand command, @MetaDataValue(REQUEST) Request request) {
        return keep(AggregateType.NODE, new NodeRules().decide(AggregateState.node(state), command, request));
    }

    @CommandHandler
    Reply handle(NameCommand command, @MetaDataValue(REQUEST) Request request) {
        return keep(AggregateType.VOLUME_NAME, new NameRules().decide(AggregateState.holder(state), command, request));
    }

    @CommandHandler
    Reply handle(ClusterCommand command, @MetaDataValue(REQUEST) Request request) {
        return keep(AggregateType.CLUSTER, new ClusterRules().decide(AggregateState.cluster(state), command, request));
    }

    @CommandHandler
    Reply handle(TargetCommand command, @MetaDataValue(REQUEST) Request request) {
        return keep(
                AggregateType.BACKUP_TARGET, new TargetRules().decide(AggregateState.target(state), command, request));
    }

    private Reply keep(AggregateType type, Decision decision) {
        changes = new Changes(type, decision.events());
        return decision.reply();
    }
}
