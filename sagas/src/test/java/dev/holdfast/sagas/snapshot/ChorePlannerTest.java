package dev.holdfast.sagas.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.LayoutFold;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.projections.volume.ChoresView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

final class ChorePlannerTest {
    private static final ScheduleName NAME = new ScheduleName("often");
    private static final Instant START = Instant.parse("2030-01-01T00:00:07Z");

    private final Ids ids = new Ids(new Random(1));
    private final VolumeId volume = VolumeId.next(ids);
    private List<ReplicaId> absent = List.of();

    private final List<ChoresView.Refused> refused = new ArrayList<>();

    @Test
    void aRefusedScheduleTriesAgainInItsNextPeriodOrAfterFiveMinutes() {
        refused.add(new ChoresView.Refused(NAME, "No room.", START, START));
        Map.of(60, 53, 86_400, 300).forEach((every, pause) -> {
            Layout layout =
                    LayoutFold.after(Layout.PLAIN, new SnapshotEvent.ScheduleSet(new Schedule(NAME, every, 1)), null);
            List<ChorePlanner.Facts> volumes = List.of(facts(layout, Map.of(), 0, null));
            assertThat(ChorePlanner.plan(START.plusSeconds(pause - 1), away -> false, volumes))
                    .isEmpty();
            assertThat(ChorePlanner.plan(START.plusSeconds(pause), away -> false, volumes))
                    .hasSize(1);
        });
    }

    @Property(tries = 40, seed = "1")
    void aScheduleTakesOneSnapshotInEachPeriodAndKeepsTheNewest(
            @ForAll @IntRange(min = 5, max = 90) int every, @ForAll @IntRange(min = 1, max = 5) int keep) {
        Schedule schedule = new Schedule(NAME, every, keep);
        Layout layout = LayoutFold.after(Layout.PLAIN, new SnapshotEvent.ScheduleSet(schedule), null);
        Map<String, Instant> lastTaken = new HashMap<>();
        List<SnapshotName> taken = new ArrayList<>();
        Set<Instant> periods = new HashSet<>();
        for (Instant now = START; now.isBefore(START.plusSeconds(600)); now = now.plusMillis(500)) {
            periods.add(schedule.periodOf(now));
            for (ChorePlanner.Chore chore :
                    ChorePlanner.plan(now, away -> false, List.of(facts(layout, lastTaken, 0, null)))) {
                if (chore.command() instanceof VolumeCommand.TakeSnapshot take) {
                    SnapshotId id = SnapshotId.next(ids);
                    layout = LayoutFold.after(
                            LayoutFold.after(
                                    layout, new SnapshotEvent.SnapshotRequested(id, take.name(), NAME, false), now),
                            new SnapshotEvent.SnapshotTaken(id, take.name(), Size.ZERO),
                            now);
                    lastTaken.put(NAME.value(), now);
                    taken.add(take.name());
                } else {
                    layout = LayoutFold.after(
                            layout,
                            new SnapshotEvent.SnapshotDeleted(
                                    ((VolumeCommand.DeleteSnapshot) chore.command()).snapshotId(), taken.get(0)),
                            now);
                }
            }
        }

        assertThat(taken).doesNotHaveDuplicates().hasSameSizeAs(periods);
        assertThat(layout.snapshots())
                .extracting(Snapshot::name)
                .isEqualTo(taken.subList(taken.size() - keep, taken.size()));
    }

    @Test
    void aSnapshotWaitsForARecentFailureAndForTooManyNodesButNotForOne() {
        Layout layout = LayoutFold.after(Layout.PLAIN, new SnapshotEvent.ScheduleSet(new Schedule(NAME, 60, 1)), null);
        List<ChorePlanner.Facts> failedThrice = List.of(facts(layout, Map.of(), 3, START));

        assertThat(ChorePlanner.plan(START.plusSeconds(7), away -> false, failedThrice))
                .isEmpty();
        absent = null;
        assertThat(ChorePlanner.plan(START.plusSeconds(8), away -> true, List.of(facts(layout, Map.of(), 3, START))))
                .isEmpty();
        absent = List.of(ReplicaId.next(ids));
        assertThat(ChorePlanner.plan(START.plusSeconds(8), away -> true, List.of(facts(layout, Map.of(), 3, START))))
                .singleElement()
                .satisfies(chore -> assertThat(((VolumeCommand.WithoutReplicas) chore.command()).absent())
                        .isEqualTo(absent));
        assertThat(ChorePlanner.plan(START.plusSeconds(8), away -> false, failedThrice))
                .hasSize(1);
    }

    private ChorePlanner.Facts facts(Layout layout, Map<String, Instant> lastTaken, int setbacks, Instant failedAt) {
        return new ChorePlanner.Facts(
                volume, layout, true, absent, List.of(), false, lastTaken, refused, setbacks, failedAt);
    }
}
