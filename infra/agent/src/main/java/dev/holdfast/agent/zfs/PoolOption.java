package dev.holdfast.agent.zfs;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A pool, or a dataset in one, as the operator names it. Without a capacity, it has all the space that ZFS gives it. */
public record PoolOption(String name, @Nullable Size capacity) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z][\\w.-]*+(?:/\\w[\\w.-]*+)*+");
    /** ZFS allows 255, which has to leave room for a volume's and a snapshot's ID. */
    private static final int MAX_NAME_LENGTH = 160;

    /** Reads {@code POOL[/DATASET][:CAPACITY]}. */
    public static PoolOption parse(String text) {
        String[] parts = text.strip().split(":", 2);
        String name = parts[0].endsWith("/") ? parts[0].substring(0, parts[0].length() - 1) : parts[0];
        if (name.length() > MAX_NAME_LENGTH || !NAME.matcher(name).matches()) {
            throw new UnusableException("--zfs-pool needs the name of a pool or a dataset, not " + Refusal.quote(text)
                    + ", as in --zfs-pool tank/holdfast:500Gi. Use at most " + MAX_NAME_LENGTH
                    + " letters, digits and '._-/'.");
        }
        return new PoolOption(name, parts.length == 1 ? null : Size.parse(parts[1]));
    }

    public static List<PoolOption> parseAll(List<String> texts) {
        List<PoolOption> pools = new ArrayList<>();
        for (String text : texts) {
            PoolOption pool = parse(text);
            for (PoolOption other : pools) {
                if (pool.holds(other) || other.holds(pool)) {
                    throw new UnusableException(
                            "--zfs-pool " + pool.name() + " overlaps " + other.name() + ". Name only one of them.");
                }
            }
            pools.add(pool);
        }
        return List.copyOf(pools);
    }

    private boolean holds(PoolOption other) {
        return (other.name + "/").startsWith(name + "/");
    }
}
