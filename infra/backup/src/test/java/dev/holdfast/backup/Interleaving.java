package dev.holdfast.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writers, readers and clean-ups of one volume on one target. Only one runs at a time, and a seed decides before each
 * call to the store, and within each listing, who goes on or crashes.
 */
final class Interleaving {
    /** A guard that the store takes out. */
    enum Cut {
        NOTHING,
        CLAIMS,
        PARENTS_OF_CLAIMS,
        PINS,
        /** A claim or a pin is stored only after the listing that follows it. */
        MARK_BEFORE_LOOKING,
        /** A clean-up lists claims and pins before it writes its tombstones. */
        LOOK_AFTER_TOMBSTONES,
        /** A clean-up lists the data objects after the claims. */
        CANDIDATES_FIRST
    }

    private static final int OPERATIONS = 30;
    private static final int AT_ONCE = 5;
    private static final int[] BURSTS = {1, 2, 5, 10, 20, 300};

    private final Random random;
    private final Cut cut;
    private final MemoryStore store = new MemoryStore();
    private final Drafts drafts;
    private final Map<Backup, Disk> begun = new LinkedHashMap<>();
    private final Set<BackupId> acknowledged = new HashSet<>();
    private final Set<BackupId> doomed = new HashSet<>();
    private final List<Actor> actors = new ArrayList<>();
    private final Semaphore scheduler = new Semaphore(0);
    private Disk disk = new Disk(2 * Page.SEGMENT_BYTES);
    private int jumps;
    int restored;

    Interleaving(long seed, Cut cut) {
        this.cut = cut;
        random = new Random(new SplittableRandom(seed).nextLong());
        drafts = new Drafts(seed);
        if (random.nextBoolean()) {
            int salt = random.nextInt() | 1;
            store.order = Comparator.<String>comparingInt(name -> name.hashCode() * salt)
                    .thenComparing(Comparator.naturalOrder());
        }
        store.hook = (verb, name) -> {
            if (Thread.currentThread() instanceof Actor actor) {
                actor.step();
            }
        };
    }

    void run() throws IOException {
        try {
            for (int started = 0; started < OPERATIONS || !actors.isEmpty(); ) {
                if (started < OPERATIONS && actors.size() < AT_ONCE) {
                    started++;
                    actors.add(new Actor(nextOperation()));
                }
                if (random.nextInt(150) == 0) {
                    jumps++;
                    store.now = store.now.plus(Duration.ofMinutes(130));
                }
                // Favouring the youngest leaves others paused for long.
                Actor actor = random.nextBoolean() ? actors.get(actors.size() - 1) : oneOf(actors);
                actor.crashed = random.nextInt(25) == 0;
                advance(actor, BURSTS[random.nextInt(BURSTS.length)]);
                if (actor.failure != null) {
                    throw new AssertionError(actor.failure.getMessage(), actor.failure);
                } else if (actor.ended && actor.cleaner) {
                    requireListedBackupsWhole();
                }
            }
        } finally {
            for (Actor left : List.copyOf(actors)) {
                left.crashed = true;
                advance(left, 1);
            }
        }
        requireAllSpaceBack();
    }

    private void advance(Actor actor, int steps) {
        actor.steps = steps;
        if (actor.getState() == Thread.State.NEW) {
            actor.start();
        } else {
            actor.turn.release();
        }
        scheduler.acquireUninterruptibly();
        if (actor.ended) {
            actors.remove(actor);
        }
    }

    private Operation nextOperation() throws IOException {
        List<Backup> listed = observer().list().backups();
        List<Backup> all = List.copyOf(begun.keySet());
        int dice = random.nextInt(10);
        if (dice < 4 || all.isEmpty()) {
            disk = changed(disk);
            Backup draft = drafts.of(disk);
            begun.put(draft, disk);
            return write(draft, listed);
        } else if (dice < 5) {
            return write(all.get(Math.max(0, all.size() - 1 - random.nextInt(3))), listed);
        } else if (dice < 7 && !listed.isEmpty()) {
            return read(oneOf(listed), random.nextBoolean() ? null : oneOf(listed));
        }
        return (target, actor) -> {
            List<Backup> now = actor.unseen(() -> observer().list().backups());
            List<Backup> used = actors.stream()
                    .map(other -> other.uses)
                    .filter(Objects::nonNull)
                    .toList();
            Set<BackupId> delete = new LinkedHashSet<>();
            for (int count = random.nextInt(3); count > 0; count--) {
                List<Backup> among = oneOf(List.of(used, used, now, List.copyOf(begun.keySet())));
                if (!among.isEmpty()) {
                    delete.add(oneOf(among).id());
                }
            }
            doomed.addAll(delete);
            actor.cleansUp();
            target.cleanUp(drafts.volume, delete);
        };
    }

    private Disk changed(Disk before) {
        Disk after = before.copy();
        for (int count = random.nextInt(3); count >= 0; count--) {
            long offset = Page.position(random.nextInt(2), random.nextInt(6));
            if (random.nextInt(6) == 0) {
                after.zero(offset, 3 * Disk.BLOCK);
            } else {
                after.fill(offset, (1 + random.nextInt(3)) * Disk.BLOCK, random.nextLong());
            }
        }
        return after;
    }

    private Operation write(Backup draft, List<Backup> listed) {
        Disk bytes = begun.get(draft);
        Backup base = listed.isEmpty() || random.nextInt(3) == 0 ? null : oneOf(listed);
        return (target, actor) -> {
            actor.uses = base;
            try {
                target.write(
                        draft,
                        base == null ? null : base.id(),
                        base == null ? bytes.source() : bytes.since(bytesOf(base)),
                        (done, whole) -> actor.admitted = true);
                acknowledged.add(draft.id());
            } catch (TargetException e) {
                boolean tooLate = e.kind() == Kind.NO_BACKUP
                        && !actor.admitted
                        && !e.getMessage().contains("built on");
                boolean deleted =
                        e.kind() == Kind.NO_BACKUP && store.objects.containsKey(Markers.tombstone(draft.ref()));
                // The claims of a backup that another attempt has finished no longer protect the parent.
                boolean overtaken = store.objects.containsKey(Markers.descriptor(draft.ref()));
                if (!tooLate && !deleted && !overtaken && !actor.sawJump()) {
                    throw e;
                }
            }
        };
    }

    private Operation read(Backup backup, @Nullable Backup held) {
        return (target, actor) -> {
            actor.uses = backup;
            Disk image = held == null ? new Disk(disk.size) : bytesOf(held).copy();
            try {
                target.read(
                        backup.ref(), held == null ? null : held.id(), image, (done, whole) -> actor.admitted = true);
                assertThat(image.sameAs(bytesOf(backup)))
                        .as("a reader gets the right bytes")
                        .isTrue();
            } catch (TargetException e) {
                if (e.kind() != Kind.NO_BACKUP || (actor.admitted && !actor.sawJump())) {
                    throw e;
                }
            }
        };
    }

    private void requireListedBackupsWhole() throws IOException {
        Listing listing = observer().list();
        assertThat(listing.damaged()).isEmpty();
        assertThat(listing.backups().stream().map(Backup::id))
                .containsAll(
                        acknowledged.stream().filter(id -> !doomed.contains(id)).toList());
        for (Backup backup : listing.backups()) {
            Disk image = new Disk(disk.size);
            try {
                observer().read(backup.ref(), null, image, Progress.NONE);
            } catch (TargetException e) {
                throw new AssertionError("A listed backup cannot be restored. " + e.getMessage(), e);
            }
            assertThat(image.sameAs(bytesOf(backup)))
                    .as("a listed backup has the right bytes")
                    .isTrue();
            restored++;
        }
    }

    /** What crashed must expire by itself. */
    private void requireAllSpaceBack() throws IOException {
        store.now = store.now.plus(Duration.ofHours(3));
        assertThat(observer().cleanUp(drafts.volume, Set.of()).postponed()).isFalse();
        requireListedBackupsWhole();
        observer()
                .cleanUp(
                        drafts.volume,
                        observer().list().backups().stream().map(Backup::id).collect(Collectors.toSet()));
        assertThat(store.objects.keySet()).allMatch(name -> name.endsWith(".deleted"));
        store.now = store.now.plus(Duration.ofHours(25));
        observer().cleanUp(drafts.volume, Set.of());
        assertThat(store.objects.keySet()).isEmpty();
    }

    private Disk bytesOf(Backup backup) {
        return begun.get(backup.uploaded(Size.ZERO));
    }

    private Target observer() {
        return store.target(0, random);
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private interface Operation {
        void run(Target target, Actor actor) throws IOException;
    }

    private interface Look<T> {
        T take() throws IOException;
    }

    /** One operation, and its view of the store, in which the cut is made. */
    private final class Actor extends Thread implements Store {
        private final Operation operation;
        private final Semaphore turn = new Semaphore(0);
        private final int jumpsBefore = jumps;
        private int steps;
        private boolean crashed;
        private boolean admitted;
        private boolean cleaner;
        private boolean ended;
        private Backup uses;
        private Throwable failure;
        private String heldBack;
        private String seenOnlyHere;
        private List<Entry> earlyMarkers;

        Actor(Operation operation) {
            this.operation = operation;
        }

        @Override
        public void run() {
            try {
                operation.run(
                        new Target(
                                "test", new Session(this, new Keys(new byte[Keys.BYTES]), () -> store.now, random, 0)),
                        this);
            } catch (IOException | RuntimeException | AssertionError e) {
                failure = crashed ? null : e;
            } finally {
                ended = true;
                scheduler.release();
            }
        }

        void step() throws IOException {
            if (!crashed && steps-- == 0) {
                scheduler.release();
                turn.acquireUninterruptibly();
                steps--;
            }
            if (crashed) {
                throw new IOException("crashed");
            }
        }

        <T> T unseen(Look<T> look) throws IOException {
            int left = steps;
            steps = Integer.MAX_VALUE;
            T seen = look.take();
            steps = left;
            return seen;
        }

        boolean sawJump() {
            return jumps != jumpsBefore;
        }

        void cleansUp() throws IOException {
            cleaner = true;
            if (cut == Cut.LOOK_AFTER_TOMBSTONES || cut == Cut.CANDIDATES_FIRST) {
                earlyMarkers = store.list(Markers.prefix(drafts.volume));
            }
        }

        @Override
        public TargetUrl url() {
            return store.url();
        }

        @Override
        public boolean get(String name, Buffer into) throws IOException {
            return store.get(name, into);
        }

        @Override
        public void put(String name, Buffer bytes) throws IOException {
            boolean claim = name.endsWith(".claim");
            boolean pin = name.endsWith(".pin");
            if (claim && (cut == Cut.CLAIMS || cut == Cut.MARK_BEFORE_LOOKING)) {
                seenOnlyHere = name;
            }
            if (cut == Cut.MARK_BEFORE_LOOKING && (claim || pin)) {
                heldBack = name;
            } else if (cut == Cut.PARENTS_OF_CLAIMS && claim) {
                store.put(name.replaceFirst("\\." + Markers.ID, ""), bytes);
            } else if (!(cut == Cut.CLAIMS && claim) && !(cut == Cut.PINS && pin)) {
                store.put(name, bytes);
            }
        }

        @Override
        public void putIfAbsent(String name, Buffer bytes) throws IOException {
            store.putIfAbsent(name, bytes);
        }

        @Override
        public void delete(String name) throws IOException {
            store.delete(name);
        }

        @Override
        public void list(String prefix, Consumer<Entry> each) throws IOException {
            if (earlyMarkers == null || !prefix.startsWith(Markers.ROOT)) {
                store.list(prefix, each);
            } else if (cut == Cut.CANDIDATES_FIRST) {
                earlyMarkers.forEach(each);
            } else {
                Predicate<Entry> user =
                        entry -> entry.name().endsWith(".claim") || entry.name().endsWith(".pin");
                Stream.concat(
                                earlyMarkers.stream().filter(user),
                                store.list(prefix).stream().filter(user.negate()))
                        .forEach(each);
            }
            if (seenOnlyHere != null && seenOnlyHere.startsWith(prefix)) {
                each.accept(new Entry(seenOnlyHere, 0, store.now));
            }
            if (heldBack != null) {
                store.touch(heldBack);
                heldBack = null;
            }
        }
    }
}
