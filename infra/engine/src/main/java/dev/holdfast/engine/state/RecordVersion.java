package dev.holdfast.engine.state;

import dev.holdfast.commands.value.Epoch;
import java.util.Comparator;

/** Orders all the state records that a volume's engines have stored. One that an agent has made, and no engine, has the count 0. */
public record RecordVersion(Epoch epoch, long count) implements Comparable<RecordVersion> {
    private static final Comparator<RecordVersion> ORDER = Comparator.<RecordVersion>comparingLong(
                    version -> version.epoch.value())
            .thenComparingLong(RecordVersion::count);

    public RecordVersion next() {
        return new RecordVersion(epoch, count + 1);
    }

    @Override
    public int compareTo(RecordVersion other) {
        return ORDER.compare(this, other);
    }
}
