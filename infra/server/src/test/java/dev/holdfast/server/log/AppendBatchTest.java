package dev.holdfast.server.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NameEvent.NameClaimed;
import dev.holdfast.commands.event.NameEvent.NameReleased;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.VolumeName;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class AppendBatchTest {
    private final Ids ids = new Ids(new Random(1));
    private final VolumeName name = new VolumeName("data");
    private final LogEnd.Link start = new LogEnd.Link(7, "0102");
    private final AppendBatch batch = new AppendBatch(start, id -> Optional.empty());

    @Test
    void eventsFollowOnInPositionSequenceAndHash() {
        VolumeId holder = claim("a");
        claim("b");
        append("a", new NameReleased(name, holder));

        assertThat(batch.entries()).map(entry -> entry.logged().position()).containsExactly(8L, 9L, 10L);
        assertThat(batch.entries()).map(entry -> entry.logged().sequence()).containsExactly(0L, 0L, 1L);
        assertThat(holderOf("a")).isEmpty();
        assertChained();
    }

    @Test
    void aFailedAttemptLeavesNoEventAndNoStateAndThoseAroundItStand() {
        VolumeId holder = claim("a");

        assertThatThrownBy(() -> batch.attempt(() -> {
                    append("a", new NameReleased(name, holder));
                    claim("b");
                    throw new IllegalStateException("refused");
                }))
                .hasMessage("refused");
        claim("c");

        assertThat(holderOf("a")).contains(holder);
        assertThat(batch.stateOf("b")).isEmpty();
        assertThat(batch.entries()).map(entry -> entry.logged().aggregateId()).containsExactly("a", "c");
        assertThat(batch.position()).isEqualTo(9);
        assertChained();
    }

    private void assertChained() {
        byte[] hash = {1, 2};
        for (AppendBatch.Entry entry : batch.entries()) {
            hash = entry.stored().chain(hash, entry.stored().position());
            assertThat(entry.stored().hash()).isEqualTo(hash);
            assertThat(entry.stored().decode()).isEqualTo(entry.logged());
        }
    }

    private Optional<VolumeId> holderOf(String aggregate) {
        return AggregateState.holder(batch.stateOf(aggregate).orElseThrow().state());
    }

    private VolumeId claim(String aggregate) {
        VolumeId volume = VolumeId.next(ids);
        append(aggregate, new NameClaimed(name, volume));
        return volume;
    }

    private void append(String aggregate, Event event) {
        batch.append(
                AggregateType.VOLUME_NAME,
                aggregate,
                new Recorded(EventId.next(ids), "data", Origin.of(Actor.ADMIN), event));
    }
}
