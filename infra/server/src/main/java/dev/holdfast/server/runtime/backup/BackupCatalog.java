package dev.holdfast.server.runtime.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.backup.Listing;
import dev.holdfast.backup.Target;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.server.support.CallBatcher;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** The backups that each target lists. The target has the last word, since other clusters change it too, so nothing of this is in the log. */
@Singleton
public final class BackupCatalog {
    private static final Duration SHORTEST_AGE = Duration.ofSeconds(5);

    /** Metrics are read all day, and S3 charges for each listing. */
    private static final Duration AGE_FOR_METRICS = Duration.ofMinutes(10);

    /** A listing that nobody waits for takes at most one part in so many of the time. */
    private static final int REST_FACTOR = 20;

    private final TargetSecretStore secrets;
    private final Map<TargetName, Entry> entries = new ConcurrentHashMap<>();

    BackupCatalog(TargetSecretStore secrets) {
        this.secrets = secrets;
    }

    /** As the target lists them now, oldest first. */
    public List<Backup> list(TargetView target) {
        return entryOf(target).list();
    }

    public List<Backup> list(TargetView target, VolumeId volume) {
        return entryOf(target).list(volume);
    }

    /** That backup as the target lists it now, or none. Once it has been seen, only its volume's backups need listing. */
    public List<Backup> find(TargetView target, BackupId id) {
        return entryOf(target).known.stream()
                .filter(backup -> backup.id().equals(id))
                .findAny()
                .map(backup -> list(target, backup.volumeId()))
                .orElseGet(() -> list(target));
    }

    /** The last listing, at once. It is made again in the background if it is a few seconds old. */
    public List<Backup> known(TargetView target) {
        Entry entry = entryOf(target);
        entry.refreshIfDue();
        return entry.known;
    }

    /** The backups that were marked as damaged when their volumes were last listed. */
    public Set<BackupId> damaged(TargetView target) {
        Entry entry = entryOf(target);
        if (entry.outdated.passed()) {
            entry.refreshIfDue();
        }
        return Set.copyOf(entry.damaged.keySet());
    }

    public Set<BackupId> damaged(List<TargetView> targets) {
        return targets.stream().flatMap(target -> damaged(target).stream()).collect(Collectors.toSet());
    }

    /** What was wrong at the last listing. */
    public Optional<String> trouble(TargetView target) {
        Entry entry = entryOf(target);
        entry.refreshIfDue();
        return Optional.ofNullable(entry.trouble);
    }

    /** For a short call. A failure is thrown as a refusal. */
    public <T> T use(TargetView target, IOFunction<Target, T> work) {
        return entryOf(target).use(work);
    }

    /** Lets go of the targets that have been removed. */
    void keepOnly(List<TargetView> targets) {
        entries.keySet().stream()
                .filter(name ->
                        targets.stream().noneMatch(target -> target.name().equals(name)))
                .flatMap(name -> Stream.ofNullable(entries.remove(name)))
                .forEach(Entry::close);
    }

    private Entry entryOf(TargetView target) {
        return entries.compute(target.name(), (name, old) -> {
            if (old != null && !target.setAt().isAfter(old.target.setAt())) {
                return old;
            }
            Optional.ofNullable(old).ifPresent(Entry::close);
            return new Entry(target);
        });
    }

    private final class Entry {
        private final TargetView target;
        private final TargetCalls calls;
        private final CallBatcher<Boolean, List<Backup>> listings = new CallBatcher<>(callers -> listNow());
        private final AtomicBoolean refreshing = new AtomicBoolean();
        private final AtomicReference<@Nullable Target> opened = new AtomicReference<>();
        private final Map<BackupId, VolumeId> damaged = new ConcurrentHashMap<>();
        private volatile List<Backup> known = List.of();
        private volatile Deadline outdated = Deadline.in(Duration.ZERO);
        private volatile @Nullable String trouble;
        private volatile Deadline due = Deadline.in(Duration.ZERO);

        Entry(TargetView target) {
            this.target = target;
            this.calls = new TargetCalls("The backup target " + target.name());
        }

        List<Backup> list() {
            return listings.get(true);
        }

        List<Backup> list(VolumeId volume) {
            return noteDamage(use(open -> open.list(volume)), volume::equals);
        }

        private List<Backup> noteDamage(Listing listing, Predicate<VolumeId> covered) {
            listing.backups().stream()
                    .filter(backup -> listing.damaged().contains(backup.id()))
                    .forEach(backup -> damaged.put(backup.id(), backup.volumeId()));
            damaged.entrySet()
                    .removeIf(each ->
                            covered.test(each.getValue()) && !listing.damaged().contains(each.getKey()));
            return listing.backups();
        }

        <T> T use(IOFunction<Target, T> work) {
            TargetSecrets needed = opened.get() == null ? secrets.of(target) : null;
            return calls.call(() -> {
                if (needed != null) {
                    Target fresh = Target.open(target.setting().address(), needed);
                    if (!opened.compareAndSet(null, fresh)) {
                        fresh.close();
                    }
                }
                return work.apply(requireNonNull(opened.get()));
            });
        }

        void refreshIfDue() {
            if (due.passed() && refreshing.compareAndSet(false, true)) {
                TargetCalls.inBackground(() -> {
                    try {
                        list();
                    } catch (RefusedException e) {
                        // It is kept as the target's trouble.
                    } finally {
                        refreshing.set(false);
                    }
                });
            }
        }

        void close() {
            Optional.ofNullable(opened.get())
                    .ifPresent(open -> TargetCalls.inBackground(() -> IOUtils.closeQuietly(open)));
        }

        private List<Backup> listNow() {
            long began = System.nanoTime();
            due = Deadline.in(SHORTEST_AGE);
            outdated = Deadline.in(AGE_FOR_METRICS);
            try {
                var listing = use(Target::list);
                known = noteDamage(listing, any -> true);
                trouble = listing.unreadable().isEmpty()
                        ? null
                        : "These descriptors of backups are damaged:  " + Runner.summary(listing.unreadable());
                due = Deadline.in(Collections.max(
                        List.of(SHORTEST_AGE, Duration.ofNanos((System.nanoTime() - began) * REST_FACTOR))));
                return listing.backups();
            } catch (RefusedException e) {
                trouble = e.refusal().detail();
                throw e;
            }
        }
    }
}
