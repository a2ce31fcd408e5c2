package dev.holdfast.agent.replica;

import dev.holdfast.agent.process.DeviceActivity;
import dev.holdfast.agent.process.SystemCall;

/**
 * How long one system call on a replica's file has made no progress, in looks. Counting looks and not seconds gives a
 * machine that is too busy to look more time.
 *
 * @param asleepLooks for how many nothing has woken its thread
 * @param deadLooks for how many the device under it has completed nothing either
 */
record BlockedCall(SystemCall call, DeviceActivity device, int asleepLooks, int deadLooks) {
    static final int DEAD_LIMIT = 12;

    /** A call can queue for long on a device that is only busy. This is how long Linux gives a disk to answer. */
    static final int ASLEEP_LIMIT = 60;

    static BlockedCall first(SystemCall call, DeviceActivity device) {
        return new BlockedCall(call, device, 0, 0);
    }

    BlockedCall then(SystemCall now, DeviceActivity deviceNow) {
        if (!now.text().equals(call.text())) {
            return first(now, deviceNow);
        }
        boolean asleep = now.sleeps().equals(call.sleeps());
        // A write that waits for dirty pages to drain wakes five times a second, even if none ever does.
        boolean dead = deviceNow.completed() == device.completed() && (asleep || deviceNow.inFlight() > 0);
        return new BlockedCall(now, deviceNow, asleep ? asleepLooks + 1 : 0, dead ? deadLooks + 1 : 0);
    }

    boolean isHung() {
        return deadLooks >= DEAD_LIMIT || asleepLooks >= ASLEEP_LIMIT;
    }
}
