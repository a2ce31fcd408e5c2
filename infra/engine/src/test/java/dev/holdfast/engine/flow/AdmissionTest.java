package dev.holdfast.engine.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Limits;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

final class AdmissionTest {
    private static final int MIB = 1 << 20;

    @Property(tries = 50, seed = "1")
    void volumesThatHangOrFloodStayWithinTheBudgetAndStopNoOther(@ForAll long seed) {
        Random random = new Random(seed);
        BufferBudget budget = new BufferBudget(Size.mebibytes(10));
        List<Admission> volumes = Stream.generate(() -> new Admission(budget, ImmediateEventExecutor.INSTANCE))
                .limit(5)
                .toList();
        Map<Admission, Deque<Integer>> held = new HashMap<>();
        volumes.forEach(volume -> held.put(volume, new ArrayDeque<>()));
        for (int round = 0; round < 500; round++) {
            Admission volume = volumes.get(1 + random.nextInt(4));
            int bytes = random.nextInt(MIB + 1);
            volume.enter(1, bytes, () -> held.get(volume).add(bytes));
            if (random.nextInt(4) == 0) {
                volume.leave(held.get(volume).remove());
            }
            assertThat(held.values().stream()
                            .flatMap(Deque::stream)
                            .mapToLong(each -> each)
                            .sum())
                    .isLessThanOrEqualTo((10L + 4) * MIB);
        }

        IntStream.range(0, 16)
                .forEach(index -> volumes.get(0)
                        .enter(1, 64 << 10, () -> held.get(volumes.get(0)).add(64 << 10)));
        assertThat(held.get(volumes.get(0))).hasSize(16);
        held.forEach((volume, sizes) -> {
            while (!sizes.isEmpty()) {
                volume.leave(sizes.remove());
            }
        });
        assertThat(volumes).allMatch(Admission::isIdle);
        assertThat(List.of(budget.tryReserve(10L * MIB), budget.tryReserve(1))).containsExactly(true, false);
    }

    @Property(tries = 100, seed = "1")
    void aThrottleLetsThroughWhatTheTighterLimitAllows(
            @ForAll @LongRange(min = 10, max = 5_000) long iops,
            @ForAll @LongRange(min = MIB, max = 500L * MIB) long bytesPerSecond,
            @ForAll @LongRange(min = 512, max = MIB) long requestBytes,
            @ForAll long startNanos) {
        Throttle throttle = new Throttle(new Limits(iops, new Size(bytesPerSecond)), startNanos);
        long requests = 0;
        for (long nanos = 0; nanos < 10_000_000_000L; nanos += Math.max(0, throttle.waitNanos(startNanos + nanos))) {
            throttle.charge(1, requestBytes, startNanos + nanos);
            requests++;
        }
        double allowed = 10 * Math.min((double) iops, (double) bytesPerSecond / (double) requestBytes);
        assertThat((double) requests).isBetween(allowed * 0.99, allowed + 2);
    }
}
