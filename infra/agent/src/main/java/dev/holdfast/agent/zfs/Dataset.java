package dev.holdfast.agent.zfs;

import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A file system, a snapshot or a bookmark, as {@code zfs get} gave it. A user property counts only where it is set, not where it is inherited. */
record Dataset(String name, Map<String, String> properties) {
    /** On a pool: the cluster, node and disk that it is. */
    static final String DISK = "dev.holdfast:disk";

    private static final String CLUSTER = "dev.holdfast:cluster";
    private static final String VOLUME = "dev.holdfast:volume";
    private static final String REPLICA = "dev.holdfast:replica";

    static final String PROPERTIES = String.join(
            ",", "used", "available", "referenced", "refquota", "createtxg", DISK, CLUSTER, VOLUME, REPLICA);

    /** Whose a volume's dataset is. */
    record Stamp(ClusterId cluster, VolumeId volume, ReplicaId replica) {
        List<String> assignments() {
            return List.of(CLUSTER + "=" + cluster, VOLUME + "=" + volume, REPLICA + "=" + replica);
        }

        @Override
        public String toString() {
            return replica + " of " + volume + " in " + cluster;
        }
    }

    /** Reads lines of name, property, source and value. The value comes last, since somebody else's may hold anything. */
    static List<Dataset> parse(String output) {
        Map<String, Map<String, String>> found = new LinkedHashMap<>();
        for (String line : output.split("\n", -1)) {
            String[] fields = line.split("\t", 4);
            if (fields.length == 4) {
                Map<String, String> properties = found.computeIfAbsent(fields[0], name -> new HashMap<>());
                if (!fields[1].contains(":") || fields[2].equals("local") || fields[2].equals("received")) {
                    properties.putIfAbsent(fields[1], fields[3]);
                }
            }
        }
        return found.entrySet().stream()
                .map(entry -> new Dataset(entry.getKey(), Map.copyOf(entry.getValue())))
                .toList();
    }

    Optional<Stamp> stamp() {
        return RefusedException.orEmpty(() ->
                new Stamp(new ClusterId(text(CLUSTER)), new VolumeId(text(VOLUME)), new ReplicaId(text(REPLICA))));
    }

    boolean bears(Stamp stamp) {
        return stamp().equals(Optional.of(stamp));
    }

    /** For a report on one that is not what its name or place suggests. */
    String owner() {
        return stamp().map(stamp -> "is stamped as " + stamp).orElse("has no volume's stamp");
    }

    boolean isSnapshot() {
        return name.contains("@");
    }

    boolean isBookmark() {
        return name.contains("#");
    }

    /** Whether ZFS refuses to roll back to the snapshot while this exists. A bookmark is as old as the snapshot that it was made of. */
    boolean blocksRollbackTo(Dataset snapshot) {
        return (isSnapshot() || isBookmark()) && number("createtxg") > snapshot.number("createtxg");
    }

    /** The part after the last slash, or a snapshot's own name. */
    String leaf() {
        return name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('@')) + 1);
    }

    String text(String property) {
        return properties.getOrDefault(property, "");
    }

    /** Zero where the property does not apply. */
    long number(String property) {
        return text(property).matches("\\d{1,18}") ? Long.parseLong(text(property)) : 0;
    }
}
