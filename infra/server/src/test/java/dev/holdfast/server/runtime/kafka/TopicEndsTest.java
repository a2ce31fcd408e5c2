package dev.holdfast.server.runtime.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class TopicEndsTest {
    private static final Uuid ID = new Uuid(1, 1);

    private final TopicEnds ends = new TopicEnds(found(ID, 5));

    @Test
    void aRecordThatGetsAnEarlierOnesOffsetShowsAGap() {
        assertThat(List.of(showsGap(5), showsGap(9), showsGap(9))).containsExactly(false, false, true);
    }

    @Test
    void aShorterOrAnotherTopicIsALossButARecordSentDuringTheLookIsNot() {
        Map<Integer, Long> before = ends.known();
        showsGap(5);
        assertThat(ends.advance(before, found(ID, 5))).isTrue();
        assertThat(ends.advance(ends.known(), found(ID, 5))).isFalse();
        assertThat(ends.advance(ends.known(), found(new Uuid(2, 2), 7))).isFalse();
    }

    private boolean showsGap(long offset) {
        AtomicBoolean gap = new AtomicBoolean();
        ends.follow(() -> gap.set(true))
                .onCompletion(new RecordMetadata(new TopicPartition(Topics.EVENTS, 0), offset, 0, 0, 0, 0), null);
        return gap.get();
    }

    private static TopicSetup.Found found(Uuid id, long end) {
        return new TopicSetup.Found(id, Map.of(0, end), List.of());
    }
}
