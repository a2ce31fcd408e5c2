package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TargetTest {
    private static final int MIB = 1 << 20;
    private static final int BLOCK = Disk.BLOCK;

    private final MemoryStore store = new MemoryStore();
    private final Target target = store.target(4, new Random(1));
    private final Drafts drafts = new Drafts(1);

    static void assertFails(Kind kind, String named, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TargetException.class,
                        e -> assertThat(e.kind()).as(e.getMessage()).isEqualTo(kind))
                .hasMessageContaining(named);
    }

    private Backup backUp(Disk disk) throws IOException {
        return target.write(drafts.of(disk), null, disk.source(), Progress.NONE);
    }

    private Backup backUp(Disk disk, Backup base, Disk before) throws IOException {
        return target.write(drafts.of(disk), base.id(), disk.since(before), Progress.NONE);
    }

    private void assertRestores(Backup backup, Disk expected) throws IOException {
        Disk image = new Disk(expected.size);
        target.read(backup.ref(), null, image, Progress.NONE);
        assertThat(image.sameAs(expected)).isTrue();
        assertThat(image.flushed).isTrue();
    }

    private CleanUp delete(Backup... backups) throws IOException {
        return target.cleanUp(drafts.volume, Stream.of(backups).map(Backup::id).collect(Collectors.toSet()));
    }

    @Test
    void aHugeSparseVolumeCostsOnlyItsData() throws IOException {
        Disk disk = new Disk(64L << 40).fill(0, MIB, 1).fill((64L << 40) - BLOCK, BLOCK, 2);
        Backup backup = backUp(disk);
        assertThat(backup.uploadedBytes().bytes()).isBetween((long) MIB, MIB + 20_000L);
        assertThat(target.list().backups()).containsExactly(backup);
        assertRestores(backup, disk);
    }

    @Test
    void whatIsStoredIsCompressedAndUnreadable() throws IOException {
        Disk disk = new Disk(MIB);
        disk.write(0, ByteBuffer.wrap("a secret".repeat(MIB / 8).getBytes(US_ASCII)));
        assertRestores(backUp(disk), disk);
        assertThat(store.bytes()).isLessThan(MIB / 50);
        assertThat(store.objects.values())
                .noneMatch(object -> new String(object.bytes(), US_ASCII).matches("(?s).*(secret|replicaCount).*"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void scatteredChangesSendLessThanTwiceTheirSize(boolean withBase) throws IOException {
        Disk before = new Disk(128 * MIB).fill(56 * MIB, 16 * MIB, 1);
        Backup first = backUp(before);
        Disk after = before.copy();
        for (int i = 0; i < 41; i++) {
            after.fill(56 * MIB + i * 100L * BLOCK, BLOCK, 100 + i);
        }
        store.sent.set(0);
        Disk.Source source = withBase ? after.since(before) : after.source();
        Backup second = target.write(drafts.of(after), withBase ? first.id() : null, source, Progress.NONE);
        assertThat(store.sent.get()).isLessThan(2 * 41 * BLOCK);
        assertThat(source.reads).isEqualTo(withBase ? 41 : 256);
        assertRestores(second, after);
        assertRestores(first, before);
    }

    @Test
    void aVolumeMayShrinkAndGrowToAnySize() throws IOException {
        Disk disk = new Disk(65 * MIB).fill(0, MIB, 1).fill(64 * MIB - 2 * BLOCK, MIB, 2);
        Backup backup = backUp(disk);
        for (long size : new long[] {64 * MIB + BLOCK, 64 * MIB + 512, 200 * MIB, 64 * MIB, 512, 65 * MIB}) {
            Disk next = disk.resized(size);
            backup = backUp(next, backup, disk);
            assertRestores(backup, next);
            disk = next;
        }
    }

    @Test
    void anInterruptedBackupSendsNothingTwice() throws IOException {
        Disk disk = new Disk(128 * MIB).fill(60 * MIB, 16 * MIB, 1);
        Backup draft = drafts.of(disk);
        IOException broken = new IOException("The replica has gone.");
        BackupSource failing = disk.new Source(disk.source()) {
            @Override
            public boolean read(int chunk, byte[] into) throws IOException {
                if (chunk == 73 * 16) {
                    throw broken;
                }
                return super.read(chunk, into);
            }
        };
        assertThatThrownBy(() -> store.target(0, new Random(2)).write(draft, null, failing, Progress.NONE))
                .isSameAs(broken);
        assertThat(target.list().backups()).isEmpty();
        assertThat(store.names(".pack")).hasSize(3);

        Backup backup = target.write(draft, null, disk.source(), Progress.NONE);
        assertThat(store.sent.get()).isEqualTo(store.bytes()).isLessThan(16 * MIB + 100_000);
        assertThat(backup.uploadedBytes().bytes()).isGreaterThan(16 * MIB);
        assertRestores(backup, disk);
        assertThat(target.write(draft, null, failing, Progress.NONE)).isEqualTo(backup);
    }

    @Test
    void aBackupWhoseSourceWasWrongIsNotListedAndItsBytesAreNotTrusted() throws IOException {
        Disk wrong = new Disk(MIB).fill(0, MIB, 1);
        Backup draft = drafts.of(wrong);
        BackupSource rotten = wrong.new Source(wrong.source()) {
            @Override
            public void confirm() throws IOException {
                throw new IOException("rot");
            }
        };
        assertThatThrownBy(() -> target.write(draft, null, rotten, Progress.NONE))
                .hasMessage("rot");
        assertThat(target.list().backups()).isEmpty();
        Disk right = wrong.copy().fill(BLOCK, BLOCK, 2);
        assertRestores(target.write(draft, null, right.source(), Progress.NONE), right);
    }

    @Test
    void aLongChainHasFewPacksAndFoldsOnlyBytesThatMatch() throws IOException {
        Disk disk = new Disk(MIB);
        Backup backup = backUp(disk);
        for (int i = 0; i < 70; i++) {
            Disk next = disk.copy().fill((long) i * BLOCK, BLOCK, i);
            boolean rotten = i == 60;
            BackupSource source = next.new Source(next.since(disk)) {
                @Override
                public void reread(int chunk, byte[] into) {
                    super.reread(chunk, into);
                    for (int at = 0; rotten && at < into.length; at += BLOCK) {
                        into[at]++;
                    }
                }
            };
            backup = target.write(drafts.of(next), backup.id(), source, Progress.NONE);
            disk = next;
        }
        AtomicInteger packs = new AtomicInteger();
        store.hook = (verb, name) -> packs.addAndGet(name.endsWith(".pack") ? 1 : 0);
        assertRestores(backup, disk);
        assertThat(packs.get()).isBetween(40, SegmentWriter.MAX_PACKS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anImageThatHoldsAnOlderBackupGetsOnlyTheDifference(boolean olderIsDeleted) throws IOException {
        Disk before =
                new Disk(192 * MIB).fill(0, 5 * MIB, 1).fill(64 * MIB, MIB, 2).fill(128 * MIB, MIB, 3);
        Backup first = backUp(before);
        Disk after = before.copy().fill(MIB, 2 * BLOCK, 4);
        after.zero(2 * MIB, BLOCK);
        after.zero(128 * MIB, MIB);
        Backup second = backUp(after, first, before);
        if (olderIsDeleted) {
            delete(first);
        }
        Disk image = before.copy();
        store.fetched.set(0);
        target.read(second.ref(), first.id(), image, Progress.NONE);
        assertThat(image.sameAs(after)).isTrue();
        assertThat(image.written).isEqualTo(2 * BLOCK);
        assertThat(store.fetched.get()).isLessThan(40_000);
    }

    @Test
    void deletingABackupFreesTheBlocksThatOnlyItHad() throws IOException {
        Disk before = new Disk(8 * MIB).fill(0, 8 * MIB, 1);
        Backup first = backUp(before);
        Disk after = before.copy();
        for (int block = 0; block < 2048; block += 4) {
            after.fill((long) block * BLOCK, BLOCK, 10 + block);
        }
        Backup second = backUp(after, first, before);
        long stored = store.bytes();
        assertThat(delete(first)).isEqualTo(new CleanUp(new Size(stored - store.bytes()), false));
        assertThat(store.bytes()).isLessThan(8 * MIB + 50_000);
        assertRestores(second, after);

        store.sent.set(0);
        assertThat(delete(first)).isEqualTo(new CleanUp(Size.ZERO, false));
        assertThat(store.sent.get()).isZero();
        assertFails(Kind.NO_BACKUP, first.id().value(), () -> target.verify(first.ref(), Progress.NONE));
        assertFails(Kind.NO_BACKUP, first.id().value(), () -> backUp(after, first, before));
        assertFails(
                Kind.NO_BACKUP, first.id().value(), () -> target.write(first, null, before.source(), Progress.NONE));
    }

    @Test
    void everyChangeOfAnyObjectIsNoticedAndNamed() throws IOException {
        Disk disk = new Disk(MIB).fill(0, 33 * BLOCK, 1);
        Backup backup = backUp(disk);
        Random random = new Random(1);
        for (String name : store.objects.keySet().stream()
                .filter(each -> !each.endsWith(".claim"))
                .toList()) {
            MemoryStore.Stored sound = store.objects.get(name);
            int length = sound.bytes().length;
            List<byte[]> altered = new ArrayList<>();
            IntStream.concat(IntStream.of(0, 4, 20, 23, length - 1), random.ints(10, 0, length))
                    .forEach(at -> {
                        altered.add(sound.bytes().clone());
                        altered.get(altered.size() - 1)[at] ^= (byte) 0x80;
                        altered.add(Arrays.copyOf(sound.bytes(), at));
                    });
            altered.add(Arrays.copyOf(sound.bytes(), length + 1));
            store.objects.values().stream()
                    .filter(other -> !other.equals(sound))
                    .forEach(other -> altered.add(other.bytes()));
            for (byte[] bytes : altered) {
                store.objects.put(name, new MemoryStore.Stored(bytes, store.now));
                assertFails(Kind.DAMAGED, name, () -> target.verify(backup.ref(), Progress.NONE));
            }
            store.objects.put(name, sound);
        }
        assertRestores(backup, disk);
    }

    @ParameterizedTest
    @ValueSource(strings = {".index", ".page", ".pack"})
    void aBackupDoesNotBuildOnWhatIsMissing(String type) throws IOException {
        Disk disk = new Disk(MIB).fill(0, MIB, 1);
        Backup first = backUp(disk);
        String lost = store.names(type).get(0);
        store.objects.remove(lost);
        assertFails(Kind.DAMAGED, lost, () -> target.verify(first.ref(), Progress.NONE));
        Backup draft = drafts.of(disk);
        assertFails(Kind.NO_BACKUP, lost, () -> target.write(draft, first.id(), disk.since(disk), Progress.NONE));
        assertRestores(target.write(draft, null, disk.source(), Progress.NONE), disk);
        assertThat(target.list().damaged()).containsExactly(first.id());
    }

    @ParameterizedTest
    @ValueSource(strings = {".backup", ".index", ".page"})
    void aCleanUpLeavesWhatADamagedBackupMayNeed(String type) throws IOException {
        Disk disk = new Disk(MIB).fill(0, MIB, 1);
        Backup first = backUp(disk);
        Disk after = disk.copy().fill(0, BLOCK, 2);
        Backup second = backUp(after, first, disk);
        String name = store.names(type).stream()
                .filter(each -> each.contains(second.id().value()))
                .findFirst()
                .orElseThrow();
        MemoryStore.Stored sound = store.objects.put(name, new MemoryStore.Stored(new byte[100], store.now));
        if (type.equals(".backup")) {
            Listing listing = target.list();
            assertThat(listing.backups())
                    .containsExactlyInAnyOrder(first, Backup.unreadable(second.ref(), first.volume(), store.now));
            assertThat(listing.damaged()).containsExactly(second.id());
            assertThat(listing.unreadable()).containsExactly(name);
        }
        assertFails(Kind.DAMAGED, name, () -> delete(first));
        store.objects.put(name, sound);
        assertRestores(second, after);

        store.objects.put(name, new MemoryStore.Stored(new byte[100], store.now));
        assertThat(delete(second).postponed()).isFalse();
        assertThat(store.bytes()).isZero();
    }

    @Test
    void noBackupInheritsTheDamageThatACheckHasFound() throws IOException {
        Disk disk = new Disk(16 * MIB).fill(0, 12 * MIB, 1);
        Backup first = backUp(disk);
        store.names(".pack")
                .subList(0, 2)
                .forEach(name -> store.objects.get(name).bytes()[5000]++);
        assertFails(Kind.DAMAGED, "2 objects", () -> target.verify(first.ref(), Progress.NONE));
        delete();
        Backup draft = drafts.of(disk);
        assertFails(Kind.NO_BACKUP, ".pack", () -> target.write(draft, first.id(), disk.since(disk), Progress.NONE));
        Backup second = target.write(draft, null, disk.source(), Progress.NONE);
        assertThat(second.uploadedBytes().bytes()).isBetween(8L * MIB, 9L * MIB);
        delete(first);
        assertThat(store.names(".damaged")).isEmpty();
        assertRestores(second, disk);
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "true, 60", "false, 0", "false, 60"})
    void theNextBackupFindsAPackThatWasOverwritten(boolean withBase, int secondsLater) throws IOException {
        Disk disk = new Disk(128 * MIB).fill(0, MIB, 1);
        Backup unharmed = backUp(disk);
        Disk grown = disk.copy().fill(64 * MIB, MIB, 2);
        Backup first = backUp(grown, unharmed, disk);
        store.now = store.now.plusSeconds(60);
        Backup second = backUp(grown, first, grown);
        store.now = store.now.plusSeconds(secondsLater);
        String pack = store.names(".pack").stream()
                .filter(name -> name.contains(first.id().value()))
                .findAny()
                .orElseThrow();
        byte[] bytes = store.objects.get(pack).bytes().clone();
        bytes[5000]++;
        MemoryStore.Stored sound = store.objects.put(pack, new MemoryStore.Stored(bytes, store.now));

        if (withBase) {
            assertFails(Kind.NO_BACKUP, pack, () -> backUp(grown, second, grown));
        }
        Backup third = backUp(grown);
        assertRestores(third, grown);
        assertThat(third.uploadedBytes().bytes()).isBetween((long) MIB, MIB + 20_000L);
        assertThat(target.list().damaged()).containsExactlyInAnyOrder(first.id(), second.id());

        store.objects.put(pack, sound);
        target.verify(second.ref(), Progress.NONE);
        assertThat(target.list().damaged()).containsExactly(first.id());
    }

    @Test
    void aMonthOfBackupsReadsEachPackOnceAndSoFindsSilentRot() throws IOException {
        Disk disk = new Disk(20L * 64 * MIB);
        IntStream.range(0, 20).forEach(segment -> disk.fill(segment * 64L * MIB, BLOCK, segment));
        store.hook = (verb, name) -> store.now = store.now.plusSeconds(name.endsWith(".backup") ? 1 : 0);
        Backup last = backUp(disk);
        List<String> read = new CopyOnWriteArrayList<>();
        Instant began = store.now.minusSeconds(60);
        store.hook = (verb, name) -> {
            if (verb.equals("get") && name.endsWith(".pack")) {
                read.add(name);
            }
        };
        for (int day = 1; day <= ParentCheck.ROUND.toDays(); day++) {
            store.now = began.plus(Duration.ofDays(day));
            int before = read.size();
            last = backUp(disk, last, disk);
            assertThat(read.size() - before).isLessThan(6);
        }
        assertThat(read).containsExactlyInAnyOrderElementsOf(store.names(".pack"));

        store.objects.get(read.get(0)).bytes()[100]++;
        store.now = store.now.plus(ParentCheck.ROUND);
        assertRestores(backUp(disk), disk);
        assertThat(target.list().damaged()).hasSize(31);
    }

    @Test
    void anOutageIsRiddenOutOnlyOnceDataHasMovedAndNotForEver() throws IOException {
        Disk disk = new Disk(MIB).fill(0, MIB, 1);
        Target alone = store.target(0, new Random(2));
        AtomicInteger failures = new AtomicInteger();
        Function<String, MemoryStore.Hook> outage = type -> (verb, name) -> {
            if (verb.equals("put") && name.endsWith(type) && failures.getAndDecrement() > 0) {
                store.now = store.now.plusSeconds(4 * 60);
                throw new TargetException(Kind.UNREACHABLE, "away");
            }
        };
        failures.set(1);
        store.hook = outage.apply(".pack");
        assertFails(Kind.UNREACHABLE, "away", () -> alone.write(drafts.of(disk), null, disk.source(), Progress.NONE));
        failures.set(3);
        store.hook = outage.apply(".page");
        assertFails(Kind.UNREACHABLE, "away", () -> alone.write(drafts.of(disk), null, disk.source(), Progress.NONE));
        failures.set(2);
        assertRestores(alone.write(drafts.of(disk), null, disk.source(), Progress.NONE), disk);
    }

    @Test
    void aWriterThatWasPausedForAnHourGivesUp() {
        Disk disk = new Disk(MIB).fill(0, MIB, 1);
        assertFails(
                Kind.UNREACHABLE,
                "claim",
                () -> target.write(
                        drafts.of(disk),
                        null,
                        disk.source(),
                        (done, whole) -> store.now = store.now.plusSeconds(3601)));
        assertThat(store.names(".backup")).isEmpty();
    }

    @Test
    void aBackupThatFinishesJustBeforeItWouldExpireStays() throws IOException {
        Disk disk = new Disk(MIB).fill(0, BLOCK, 1);
        Backup draft = drafts.of(disk);
        store.touch(Markers.claim(draft.ref(), null));
        store.now = store.now.plusSeconds(3 * 3600);
        store.hook = (verb, name) -> {
            if (verb.equals("put") && name.contains(draft.id().value())) {
                store.hook = (later, any) -> {};
                target.write(draft, null, disk.source(), Progress.NONE);
            }
        };
        delete();
        assertRestores(draft, disk);
    }

    @Test
    void aReadOnlyTargetCanBeRestoredFrom() throws IOException {
        Disk disk = new Disk(MIB).fill(0, MIB, 1);
        Backup backup = backUp(disk);
        store.hook = (verb, name) -> {
            if (verb.equals("put") || verb.equals("delete")) {
                throw new TargetException(Kind.REFUSED, "read-only");
            }
        };
        assertRestores(backup, disk);
    }

    @Test
    void aBackupCanBeDeletedFromATargetThatTakesNoObjectAtAll() throws IOException {
        Disk kept = new Disk(MIB).fill(0, BLOCK, 1);
        Backup first = backUp(kept);
        Backup second = backUp(kept.copy().fill(BLOCK, 100 * BLOCK, 2));
        long quota = store.bytes();
        store.hook = (verb, name) -> {
            if (verb.equals("put") && store.bytes() >= quota - 100 * BLOCK) {
                throw new TargetException(Kind.FULL, "full");
            }
        };
        assertThat(delete(second).freedBytes().bytes()).isGreaterThan(100 * BLOCK);
        assertThat(target.list().backups()).containsExactly(first);
        assertThat(store.names(".deleted")).hasSize(1);
        assertRestores(first, kept);
    }

    @Test
    void aWriterWhoseClaimHasGoneListsNothing() throws IOException {
        Disk disk = new Disk(1 << 20).fill(0, 100, 1);
        store.hook = (verb, name) -> {
            if (name.endsWith(".index")) {
                store.names(".claim").forEach(store.objects::remove);
            }
        };
        assertThatThrownBy(() -> target.write(new Drafts(1).of(disk), null, disk.source(), Progress.NONE))
                .hasMessageContaining("has been deleted");
        assertThat(target.list().backups()).isEmpty();
    }
}
