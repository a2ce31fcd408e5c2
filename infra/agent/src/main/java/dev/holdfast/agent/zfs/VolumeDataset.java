package dev.holdfast.agent.zfs;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * Where a local volume's dataset belongs, and all that is done to it. Each method looks first and can be repeated. A
 * dataset is this volume's by its stamp, never by its name, and any other is left as it is.
 */
record VolumeDataset(Pool pool, Dataset.Stamp stamp) {
    /** ZFS never mounts it by itself, not even at boot. */
    private static final List<String> UNMOUNTED = List.of("canmount=noauto", "mountpoint=none");

    String name() {
        return pool.placeOf(stamp.volume());
    }

    /** Whether the dataset is there. Somebody else's in its place is a failure. */
    boolean isMade() throws IOException, OrderFailedException {
        return own(name()).isPresent();
    }

    Dataset require() throws IOException, OrderFailedException {
        return own(name())
                .orElseThrow(
                        () -> new OrderFailedException(FailureCode.MISSING, "There is no dataset " + name() + "."));
    }

    void create(Size size) throws IOException {
        Zfs.create(name(), assignments("refquota=" + size.bytes()));
    }

    /** One that was there before may have been made by an agent that died, or by hand. */
    void adopt(Size size) throws IOException, OrderFailedException {
        Zfs.run("set", UNMOUNTED.get(0), name());
        limitTo(size);
        discardDraft();
    }

    void limitTo(Size size) throws IOException, OrderFailedException {
        limit(require(), size);
    }

    /** Receives a copy of the snapshot beside the dataset's place, under a parent that has the stamp from the start. */
    void draft(String snapshot, Size size, LongPredicate going) throws IOException, OrderFailedException {
        own(draft());
        discardDraft();
        Zfs.create(draft(), assignments());
        Zfs.copy(snapshot, drafted(), going);
        Zfs.run("destroy", drafted() + snapshot.substring(snapshot.indexOf('@')));
        for (String assignment : assignments()) {
            Zfs.run("set", assignment, drafted());
        }
        limit(Zfs.find(drafted()).orElseThrow(() -> new IOException(drafted() + " is gone.")), size);
    }

    /** The clone appears whole, or not at all. */
    void promoteDraft() throws IOException {
        Zfs.run("rename", drafted(), name());
        discardDraft();
    }

    void discardDraft() throws IOException {
        if (Zfs.find(draft()).filter(found -> found.bears(stamp)).isPresent()) {
            Zfs.run("destroy", "-r", draft());
        }
    }

    /** Its snapshots go with it. A dataset that somebody has put under it, or cloned from it, holds it up. */
    void destroy(MountPoints mounts) throws IOException {
        discardDraft();
        List<Dataset> family = Zfs.family(name());
        if (family.stream().anyMatch(found -> found.name().equals(name()) && found.bears(stamp))) {
            for (Dataset other : family) {
                if (!other.isSnapshot() && !other.name().equals(name())) {
                    throw new IOException(other.name() + " is somebody else's. Move or destroy it.");
                }
            }
            mounts.unmountAll(stamp.volume());
            Zfs.run("destroy", "-r", name());
        }
    }

    String nameOf(SnapshotId snapshot) {
        return name() + "@" + snapshot;
    }

    /** Oldest first, and also those that somebody else took. */
    List<Dataset> snapshots() throws IOException {
        return Zfs.family(name()).stream()
                .filter(Dataset::isSnapshot)
                .sorted(Comparator.comparingLong(snapshot -> snapshot.number("createtxg")))
                .toList();
    }

    Dataset require(SnapshotId snapshot) throws IOException, OrderFailedException {
        return Zfs.find(nameOf(snapshot))
                .orElseThrow(() -> new OrderFailedException(
                        FailureCode.MISSING, "There is no snapshot " + nameOf(snapshot) + "."));
    }

    void take(SnapshotId snapshot) throws IOException {
        if (Zfs.find(nameOf(snapshot)).isEmpty()) {
            Zfs.run("snapshot", nameOf(snapshot));
        }
    }

    void delete(SnapshotId snapshot) throws IOException {
        if (Zfs.find(nameOf(snapshot)).isPresent()) {
            Zfs.run("destroy", nameOf(snapshot));
        }
    }

    void requireNewest(SnapshotId snapshot) throws IOException, OrderFailedException {
        requireNothingAfter(require(snapshot), "Delete that first, or clone the snapshot.");
    }

    /**
     * The revert has been decided, so the volume is of no use until this succeeds. It may leave the quota raised. Without
     * {@code -r}, so that ZFS itself refuses to destroy a later snapshot.
     */
    void rollBack(SnapshotId snapshot) throws IOException, OrderFailedException {
        Dataset target = require(snapshot);
        requireNothingAfter(
                target, "The revert is decided, so remove that with 'zfs destroy', and then attach the volume.");
        Dataset dataset = require();
        long quota = dataset.number("refquota");
        // A snapshot of a full dataset can hold more than the quota, and ZFS does not roll back to such a one.
        if (quota != 0 && target.number("referenced") > quota) {
            limit(dataset, new Size(target.number("referenced")));
        }
        Zfs.run("rollback", target.name());
    }

    private void requireNothingAfter(Dataset snapshot, String remedy) throws IOException, OrderFailedException {
        List<String> later = Zfs.familyWithBookmarks(name()).stream()
                .filter(other -> other.blocksRollbackTo(snapshot))
                .map(Dataset::name)
                .toList();
        if (!later.isEmpty()) {
            throw new OrderFailedException("Going back would destroy " + String.join(", ", later) + ". " + remedy);
        }
    }

    /**
     * Holdfast's own snapshots, each with the data that it refers to. Together they hold what the dataset has let go of, and what it still
     * shares with the newest. Older ZFS has no figure for that share, so all that it could be is counted.
     */
    Outcome.Layered describe() throws IOException, OrderFailedException {
        Dataset dataset = require();
        // One whose name is no ID was taken by somebody else.
        List<Outcome.Layer> layers = snapshots().stream()
                .flatMap(snapshot -> RefusedException.orEmpty(() -> layerOf(snapshot)).stream())
                .toList();
        Size used = new Size(dataset.number("used"));
        Size top = layers.isEmpty()
                ? used
                : new Size(dataset.number("referenced"))
                        .minus(layers.get(layers.size() - 1).usedBytes());
        return new Outcome.Layered(layers, null, new Outcome.Usage(used.minus(top), top));
    }

    private static Outcome.Layer layerOf(Dataset snapshot) {
        return new Outcome.Layer(new SnapshotId(snapshot.leaf()), new Size(snapshot.number("referenced")));
    }

    /** A quota is checked late, so a full dataset can hold a little more than it. ZFS takes none below what is there. */
    private static void limit(Dataset dataset, Size size) throws IOException {
        if (dataset.number("refquota") != size.bytes()) {
            Zfs.run("set", "refquota=" + Math.max(size.bytes(), dataset.number("referenced")), dataset.name());
        }
    }

    private Optional<Dataset> own(String name) throws IOException, OrderFailedException {
        Optional<Dataset> found = Zfs.find(name);
        if (found.isPresent() && !found.get().bears(stamp)) {
            throw new OrderFailedException(
                    FailureCode.WRONG_IDENTITY,
                    "The dataset " + name + " " + found.get().owner() + ", so it was left as it is.");
        }
        return found;
    }

    private List<String> assignments(String... more) {
        return Stream.of(stamp.assignments(), UNMOUNTED, List.of(more))
                .flatMap(List::stream)
                .toList();
    }

    private String draft() {
        return name() + Pool.DRAFT;
    }

    private String drafted() {
        return draft() + "/copy";
    }
}
