package dev.holdfast.agent.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.process.DeviceActivity;
import dev.holdfast.agent.process.SystemCall;
import java.util.Optional;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** When a system call that is seen again and again counts as hung. */
class BlockedCallTest {
    private static final String WRITE = "18 0x9 0x7f00 0x1000 0x50000";

    @Test
    void aCallThatSleepsOnADeviceThatCompletesNothingIsHung() {
        assertThat(firstHungLook(look -> call(WRITE, 1), look -> DeviceActivity.UNKNOWN))
                .contains(BlockedCall.DEAD_LIMIT);
    }

    @Test
    void aThrottledWriteIsHungOnlyIfItsDeviceHasStopped() {
        assertThat(firstHungLook(look -> call(WRITE, look), look -> new DeviceActivity(5, 3)))
                .contains(BlockedCall.DEAD_LIMIT);
        assertThat(firstHungLook(look -> call(WRITE, look), look -> new DeviceActivity(look, 3)))
                .isEmpty();
    }

    @Test
    void aCallThatQueuesOnABusyDeviceIsGivenLonger() {
        assertThat(firstHungLook(look -> call(WRITE, 1), look -> new DeviceActivity(look / 4, 30)))
                .contains(BlockedCall.ASLEEP_LIMIT);
    }

    @Test
    void aThreadThatIsAlwaysInSomeCallIsNotHung() {
        assertThat(firstHungLook(look -> call(WRITE + look, look), look -> new DeviceActivity(5, 3)))
                .isEmpty();
        assertThat(firstHungLook(look -> call(WRITE, look), look -> DeviceActivity.UNKNOWN))
                .isEmpty();
    }

    private static SystemCall call(String text, int sleeps) {
        return new SystemCall("worker", text, 9, Integer.toString(sleeps));
    }

    private static Optional<Integer> firstHungLook(IntFunction<SystemCall> calls, IntFunction<DeviceActivity> device) {
        BlockedCall blocked = BlockedCall.first(calls.apply(0), device.apply(0));
        for (int look = 1; look < 10 * BlockedCall.ASLEEP_LIMIT; look++) {
            blocked = blocked.then(calls.apply(look), device.apply(look));
            if (blocked.isHung()) {
                return Optional.of(look);
            }
        }
        return Optional.empty();
    }
}
