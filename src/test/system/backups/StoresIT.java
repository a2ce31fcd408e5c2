package system.backups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.backup.CleanUp;
import dev.holdfast.backup.Image;
import dev.holdfast.backup.Progress;
import dev.holdfast.backup.QemuImage;
import dev.holdfast.backup.Target;
import dev.holdfast.backup.TargetException;
import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import system.harness.S3Server;
import system.harness.Sandbox;
import system.harness.SmallDisk;
import system.harness.Unchecked;

/** The backup store on a real S3 server and on a full file system, with no cluster. */
final class StoresIT {
    private static final int MIB = 1 << 20;
    private static final String PASSPHRASE = "correct horse";

    private static S3Server s3;

    private final VolumeId volume = VolumeId.next(Ids.secure());

    @BeforeAll
    static void start() {
        s3 = new S3Server();
    }

    @AfterAll
    static void stop() {
        if (s3 != null) {
            s3.close();
        }
    }

    private static TargetAddress address(String bucket) {
        return new TargetAddress(new TargetUrl("s3://" + bucket + "/our backups/é+1"), s3.endpoint(), null);
    }

    private static TargetSecrets unlock(TargetAddress address) throws IOException {
        return Target.unlock(address, PASSPHRASE, s3.accessKey(), s3.secretKey(), true);
    }

    private Backup draft(byte[] bytes) {
        return new Backup(
                BackupId.next(Ids.secure()),
                new BackupName("b"),
                ClusterId.next(Ids.secure()),
                volume,
                new VolumeName("data"),
                new Size(bytes.length),
                1,
                Map.of(),
                null,
                Size.ZERO,
                Instant.now());
    }

    private Backup write(Target target, byte[] bytes) throws IOException {
        return target.write(draft(bytes), null, new Bytes(bytes), Progress.NONE);
    }

    private static void assertRestores(Target target, Backup backup, byte[] expected) throws IOException {
        Bytes image = new Bytes(new byte[expected.length]);
        target.read(backup.ref(), null, image, Progress.NONE);
        assertThat(Arrays.mismatch(image.all(), expected)).isEqualTo(-1);
    }

    private static void assertFails(Kind kind, String named, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TargetException.class,
                        e -> assertThat(e.kind()).as(e.getMessage()).isEqualTo(kind))
                .hasMessageContaining(named)
                .message()
                .doesNotContain(s3.accessKey(), s3.secretKey(), PASSPHRASE);
    }

    @Test
    void clustersThatRaceToMakeATargetShareItsKey() throws IOException {
        TargetAddress address = address(s3.newBucket());
        CompletableFuture<TargetSecrets> other =
                CompletableFuture.supplyAsync(() -> Unchecked.get(() -> unlock(address)));
        assertThat(unlock(address)).isEqualTo(other.join());
    }

    @Test
    void eachMistakeIsNamed() throws IOException {
        String bucket = s3.newBucket();
        TargetAddress address = address(bucket);
        assertFails(Kind.ABSENT, "no-such-bucket", () -> unlock(address("no-such-bucket")));
        assertFails(
                Kind.ABSENT,
                "no backup target",
                () -> Target.unlock(address, PASSPHRASE, s3.accessKey(), s3.secretKey(), false));
        TargetSecrets secrets = unlock(address);
        assertFails(
                Kind.REFUSED,
                "SignatureDoesNotMatch",
                () -> Target.open(address, new TargetSecrets(secrets.key(), s3.accessKey(), "wrong")));
        assertFails(
                Kind.REFUSED, "AccessDenied", () -> Target.open(address, new TargetSecrets(secrets.key(), null, null)));
        byte[] bytes = Bytes.random(5 * MIB, 1);
        try (Target target = Target.open(address, secrets);
                Target reader =
                        Target.open(address, new TargetSecrets(secrets.key(), S3Server.READER, s3.secretKey()))) {
            target.checkWritable();
            Backup backup = write(target, bytes);
            assertFails(Kind.REFUSED, "403", reader::checkWritable);
            assertRestores(reader, backup, bytes);

            String pack = s3.objects(bucket).keySet().stream()
                    .filter(key -> key.endsWith(".pack"))
                    .findFirst()
                    .orElseThrow();
            s3.client().deleteObject(delete -> delete.bucket(bucket).key(pack));
            assertFails(
                    Kind.DAMAGED,
                    pack.substring(pack.indexOf("data/")),
                    () -> target.verify(backup.ref(), Progress.NONE));
        }
    }

    @Test
    void aCleanUpSeesMoreObjectsThanOnePageHolds() throws IOException {
        String bucket = s3.newBucket();
        byte[] bytes = Bytes.random(MIB, 1);
        try (Target target = Target.open(address(bucket), unlock(address(bucket)))) {
            Backup backup = write(target, bytes);
            Map<String, Long> needed = s3.objects(bucket);
            // These sort before the backup's own objects.
            String garbage = "our backups/é+1/data/" + volume + "/bak-00000000000000000000/00000000-%016x.pack";
            IntStream.range(0, 1010)
                    .parallel()
                    .forEach(i -> s3.client()
                            .putObject(
                                    put -> put.bucket(bucket).key(garbage.formatted(i)), RequestBody.fromString("x")));
            assertThat(target.cleanUp(volume, Set.of())).isEqualTo(new CleanUp(new Size(1010), false));
            assertThat(s3.objects(bucket)).isEqualTo(needed);
            assertRestores(target, backup, bytes);
        }
    }

    @Test
    void aBackupRidesOutARestartOfTheServer() throws IOException {
        TargetAddress address = address(s3.newBucket());
        byte[] bytes = Bytes.random(48 * MIB, 1);
        try (Target target = Target.open(address, unlock(address))) {
            AtomicReference<CompletableFuture<Void>> outage = new AtomicReference<>();
            Backup backup = target.write(draft(bytes), null, new Bytes(bytes), (done, whole) -> {
                if (done.bytes() == 24 * MIB) {
                    s3.stop();
                    // It stays away for longer than the client's own retries last.
                    outage.set(CompletableFuture.runAsync(() -> {
                        try {
                            for (int i = 0; i < 3; i++) {
                                assertFails(Kind.UNREACHABLE, s3.endpoint(), target::list);
                            }
                        } finally {
                            s3.start();
                        }
                    }));
                }
            });
            outage.get().join();
            assertRestores(target, backup, bytes);
        }
    }

    @Test
    void aRestoreOntoAFullDiskSaysSo() throws IOException {
        assumeTrue(SmallDisk.isPossible(), "Mounting takes root.");
        try (Sandbox sandbox = new Sandbox();
                SmallDisk disk = SmallDisk.inMemory(sandbox, sandbox.root().resolve("disk"), 1)) {
            Path file = sandbox.root().resolve("disk/image.qcow2");
            sandbox.run("qemu-img", "create", "-f", "qcow2", file, "8M");
            disk.fill();
            try (Image image = QemuImage.open(file)) {
                assertThatThrownBy(() -> {
                            image.write(0, ByteBuffer.wrap(Bytes.random(MIB, 1)));
                            image.flush();
                        })
                        .hasMessageContainingAll(file.toString(), "No space left");
                assertThatThrownBy(image::flush).hasMessageContaining("No space left");
            }
        }
    }

    @Test
    void aFullDirectoryIsNamedAndCanBeCleanedUp() throws IOException {
        assumeTrue(SmallDisk.isPossible(), "Mounting takes root.");
        try (Sandbox sandbox = new Sandbox()) {
            Path directory = sandbox.root().resolve("nfs");
            TargetAddress address = new TargetAddress(new TargetUrl(directory.toString()), null, null);
            Target target;
            try (SmallDisk disk = SmallDisk.inMemory(sandbox, directory, 24)) {
                target = Target.open(address, unlock(address));
                byte[] bytes = Bytes.random(12 * MIB, 1);
                Backup first = write(target, bytes);
                for (int at = 0; at < bytes.length; at += 16 << 10) {
                    bytes[at]++;
                }
                Backup second = write(target, bytes);
                byte[] other = Bytes.random(12 * MIB, 2);
                Backup failed = draft(other);
                assertFails(
                        Kind.FULL,
                        directory.toString(),
                        () -> target.write(failed, null, new Bytes(other), Progress.NONE));

                // Only rewriting its packs frees the first backup's blocks.
                CleanUp cleanUp = target.cleanUp(volume, Set.of(first.id()));
                assertThat(cleanUp.postponed()).isFalse();
                assertThat(cleanUp.freedBytes().bytes()).isGreaterThan(3 * MIB);

                disk.fill();
                assertRestores(target, second, bytes);
                assertThat(target.cleanUp(volume, Set.of(second.id(), failed.id()))
                                .freedBytes()
                                .bytes())
                        .isGreaterThan(12 * MIB);
                assertThat(directory.resolve("data")).doesNotExist();
            }
            assertFails(Kind.ABSENT, "mounted", target::list);
            assertFails(Kind.ABSENT, "mounted", target::checkWritable);
            assertThat(directory).isEmptyDirectory();
        }
    }
}
