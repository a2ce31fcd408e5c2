package dev.holdfast.cli.kafka;

import dev.holdfast.api.feed.RepublishRequest;
import dev.holdfast.api.feed.Republished;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast kafka}. */
@Command(
        name = "kafka",
        synopsisSubcommandLabel = "COMMAND",
        description = "Copy the history to another Kafka topic.",
        footer = {"%nExample:", "  holdfast kafka republish billing.history"})
public record KafkaCommands(Context context) {

    @Command(
            name = "republish",
            description =
                    "Copy every event to a new topic, as holdfast.events carries them. Run again, it adds what is missing.",
            footer = {"%nExample:", "  holdfast kafka republish billing.history --partitions 1"})
    void republish(
            @Parameters(paramLabel = "TOPIC", description = "The topic. It is created if need be.") String topic,
            @Option(
                            names = "--partitions",
                            paramLabel = "N",
                            description = "Of a new topic. Default: the server's --kafka-partitions.")
                    @Nullable
                    Integer partitions,
            @Mixin ClientOptions options) {
        Connection connection = options.connect(context);
        Republished total = slice(connection, new RepublishRequest(topic, partitions, 0L));
        // A busy log is never caught up with, so the goal is where it stood at first.
        long goal = total.head();
        while (total.position() < goal) {
            context.terminal()
                    .progress(
                            "At position " + total.position() + " of " + goal + ".",
                            OptionalDouble.of((double) total.position() / Math.max(1, goal)));
            Republished next = slice(connection, new RepublishRequest(topic, partitions, total.position()));
            total = new Republished(next.topic(), total.sent() + next.sent(), next.position(), next.head());
        }
        String summary = "Sent %d events. %s has every event up to position %d."
                .formatted(total.sent(), total.topic(), total.position());
        options.show(context, total, summary);
    }

    private static Republished slice(Connection connection, RepublishRequest request) {
        return connection.call(client -> client.republish(request));
    }
}
