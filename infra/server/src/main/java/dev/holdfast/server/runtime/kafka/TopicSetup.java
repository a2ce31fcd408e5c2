package dev.holdfast.server.runtime.kafka;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jboss.logging.Logger;

/** Creates a topic that is missing, and mends the settings of one that somebody else has made. */
final class TopicSetup {
    private static final Logger LOG = Logger.getLogger(TopicSetup.class);

    /**
     * @param ends the next offset of each partition
     * @param faults what is wrong with it and could not be mended
     */
    record Found(Uuid id, Map<Integer, Long> ends, List<String> faults) {}

    private TopicSetup() {}

    /** Empty if it has only now been created. */
    static Optional<Found> settle(Admin admin, NewTopic wanted) {
        try {
            TopicDescription topic = KafkaClients.await(
                            admin.describeTopics(List.of(wanted.name())).allTopicNames())
                    .values()
                    .iterator()
                    .next();
            List<String> faults = new ArrayList<>(mend(admin, wanted));
            if (wanted.name().equals(Topics.STATE) && topic.partitions().size() != wanted.numPartitions()) {
                faults.add(topic.partitions().size() + " partitions instead of " + wanted.numPartitions());
            }
            int copies = topic.partitions().stream()
                    .mapToInt(partition -> partition.replicas().size())
                    .min()
                    .orElseThrow();
            if (copies < wanted.replicationFactor()) {
                faults.add("a replication factor of " + copies + " instead of " + wanted.replicationFactor());
            }
            return Optional.of(new Found(topic.topicId(), ends(admin, topic), faults));
        } catch (UnknownTopicOrPartitionException e) {
            create(admin, wanted);
            return Optional.empty();
        }
    }

    private static void create(Admin admin, NewTopic wanted) {
        try {
            KafkaClients.await(admin.createTopics(List.of(wanted)).all());
        } catch (TopicExistsException e) {
            // Somebody else was quicker, and the next look shows how they made it.
        }
    }

    private static List<String> mend(Admin admin, NewTopic wanted) {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, wanted.name());
        String unmended = "settings that Holdfast cannot read";
        try {
            TopicSettings wrong = TopicSettings.compare(
                    wanted,
                    KafkaClients.await(admin.describeConfigs(List.of(topic)).all())
                            .values()
                            .iterator()
                            .next());
            if (!wrong.inherited().isEmpty()) {
                unmended = "the broker's defaults, which Holdfast cannot change to " + wrong.inherited();
                List<AlterConfigOp> changes = wrong.inherited().entrySet().stream()
                        .map(setting -> new AlterConfigOp(
                                new ConfigEntry(setting.getKey(), setting.getValue()), AlterConfigOp.OpType.SET))
                        .toList();
                KafkaClients.await(
                        admin.incrementalAlterConfigs(Map.of(topic, changes)).all());
                LOG.infof("The topic %s had the broker's defaults, and now has %s.", wanted.name(), wrong.inherited());
            }
            return wrong.chosen();
        } catch (RetriableException e) {
            throw e;
        } catch (ApiException e) {
            return List.of(unmended + " (" + KafkaClients.describe(e) + ")");
        }
    }

    private static Map<Integer, Long> ends(Admin admin, TopicDescription topic) {
        Map<Integer, Long> ends = new HashMap<>();
        KafkaClients.await(admin.listOffsets(topic.partitions().stream()
                                .collect(Collectors.toMap(
                                        partition -> new TopicPartition(topic.name(), partition.partition()),
                                        partition -> OffsetSpec.latest())))
                        .all())
                .forEach((partition, end) -> ends.put(partition.partition(), end.offset()));
        return ends;
    }
}
