package dev.holdfast.backup;

import static dev.holdfast.backup.TargetTest.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.backup.TargetUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DirectoryTest {
    @TempDir
    Path directory;

    private TargetAddress at(Path path) {
        return new TargetAddress(new TargetUrl(path.toString()), null, null);
    }

    @Test
    void aTargetOpensOnlyWithItsOwnPassphraseKeyAndDescriptor() throws IOException {
        assertFails(
                Kind.ABSENT,
                "no such directory",
                () -> Target.unlock(at(directory.resolve("typo/new")), "x", null, null, true));
        Path root = directory.resolve("50% of c++ #1");
        TargetAddress address = at(root);
        assertFails(Kind.ABSENT, "mounted", () -> Target.unlock(address, "caf\u00e9", null, null, false));
        assertThat(directory).isEmptyDirectory();

        TargetSecrets secrets = Target.unlock(address, "caf\u00e9", null, null, true);
        assertThat(Target.unlock(address, " cafe\u0301 \r\n\n", null, null, true))
                .isEqualTo(secrets);
        assertFails(Kind.WRONG_KEY, "passphrase", () -> Target.unlock(address, "cafe", null, null, true));
        TargetSecrets other =
                new TargetSecrets(Base64.getEncoder().encodeToString(Keys.random(Keys.BYTES)), null, null);
        assertFails(Kind.WRONG_KEY, address.url().value(), () -> Target.open(address, other));
        try (Target target = Target.open(address, secrets)) {
            target.checkWritable();
            assertThat(root.toFile().list()).containsExactly(TargetDescriptor.NAME);
            Disk disk = new Disk(1 << 20).fill(0, 100, 1);
            target.write(new Drafts(1).of(disk), null, disk.source(), Progress.NONE);
        }

        Path descriptor = root.resolve(TargetDescriptor.NAME);
        String sound = Files.readString(descriptor);
        for (String altered : List.of("", "null", "{}", "[1]", sound.substring(1), sound.replace("600000", "600001"))) {
            Files.writeString(descriptor, altered);
            assertFails(Kind.DAMAGED, TargetDescriptor.NAME, () -> Target.open(address, secrets));
        }
        Files.writeString(descriptor, sound.replace("\"format\":1", "\"format\":2"));
        assertFails(Kind.REFUSED, "later release", () -> Target.open(address, secrets));
        Files.delete(descriptor);
        assertFails(Kind.DAMAGED, TargetDescriptor.NAME, () -> Target.unlock(address, "new", null, null, true));
    }

    @Test
    void renewingAClaimChangesItsTimeAndNotItsFile() throws IOException {
        Files.createFile(directory.resolve(TargetDescriptor.NAME));
        Store store = new DirectoryStore(at(directory).url());
        store.touch("backups/claim");
        Path file = Files.setLastModifiedTime(directory.resolve("backups/claim"), FileTime.from(Instant.EPOCH));
        Object inode = Files.getAttribute(file, "unix:ino");
        store.touch("backups/claim");
        assertThat(store.list("backups/").get(0).modified()).isAfter(Instant.EPOCH);
        assertThat(Files.getAttribute(file, "unix:ino")).isEqualTo(inode);
    }

    @Test
    void aCleanUpRemovesTheFilesOfAKilledWriterAndNoStrangers() throws IOException {
        Files.createFile(directory.resolve(TargetDescriptor.NAME));
        Store store = new DirectoryStore(at(directory).url());
        Target target = new Target(
                "test", new Session(store, new Keys(new byte[Keys.BYTES]), InstantSource.system(), new Random(1), 2));
        Backup draft = new Drafts(1).of(new Disk(0));
        String half = new DataName(draft.id(), DataName.Type.PACK, 0, 1).in(draft.volumeId()) + ".0123abcd.tmp";
        String stranger = DataName.prefix(draft.volumeId()) + "notes.txt";
        for (String name : List.of(
                Markers.claim(draft.ref(), null), Markers.descriptor(draft.ref()) + ".0123abcd.tmp", half, stranger)) {
            store.touch(name);
        }
        target.cleanUp(draft.volumeId(), Set.of());
        assertThat(store.list("")).hasSize(5);
        target.cleanUp(draft.volumeId(), Set.of(draft.id()));
        assertThat(store.list(""))
                .extracting(Store.Entry::name)
                .containsExactlyInAnyOrder(TargetDescriptor.NAME, Markers.tombstone(draft.ref()), stranger);
    }
}
