package dev.holdfast.kubernetes.csi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import csi.v1.CapacityRange;
import csi.v1.CreateVolumeRequest;
import csi.v1.Topology;
import csi.v1.TopologyRequirement;
import csi.v1.VolumeCapability;
import csi.v1.VolumeCapability.AccessMode.Mode;
import csi.v1.VolumeContentSource;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.host.mount.FileSystemType;
import dev.holdfast.host.mount.MountOptions;
import io.grpc.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RequestsTest {
    @Test
    void longhornsParametersAreReadInAnyCaseAndSpacing() {
        ClassParameters read = ClassParameters.parse(Map.of(
                "NumberOfReplicas",
                " 2 ",
                "nodeSelector",
                "Fast, rack-1,",
                "diskSelector",
                "ssd,fast",
                "dataLocality",
                "Best-Effort",
                "fstype",
                "XFS",
                "csi.storage.k8s.io/fstype",
                "xfs",
                "csi.storage.k8s.io/pvc/name",
                "data",
                "csi.storage.k8s.io/pvc/namespace",
                "shop"));

        assertThat(read)
                .isEqualTo(new ClassParameters(
                        2,
                        List.of(new Tag("fast"), new Tag("rack-1"), new Tag("ssd")),
                        true,
                        FileSystemType.XFS,
                        "shop/data",
                        VolumeKind.REPLICATED,
                        Limits.NONE));
        assertThat(ClassParameters.parse(Map.of("nodeSelector", "", "fsType", "", "dataLocality", "Disabled")))
                .isEqualTo(new ClassParameters(3, List.of(), false, null, null, VolumeKind.REPLICATED, Limits.NONE));
    }

    @Test
    void aClassesLimitsGoIntoItsRequestsUnlessItIsLocal() {
        Size size = Size.gibibytes(1);

        assertThat(ClassParameters.parse(Map.of("IOPSLimit", " 500", "bytesPerSecondLimit", "50MiB"))
                        .request(size, null)
                        .limits())
                .isEqualTo(new Limits(500L, Size.mebibytes(50)));
        assertThat(ClassParameters.parse(Map.of("iopsLimit", "0"))
                        .request(size, null)
                        .limits())
                .isNull();
        assertRefused(
                () -> ClassParameters.parse(Map.of("kind", "local", "iopsLimit", "500")),
                Status.Code.INVALID_ARGUMENT,
                "iopsLimit");
    }

    @ParameterizedTest
    @CsvSource({
        "fromBackup, ''",
        "replicas, 3",
        "numberOfReplicas, 0",
        "numberOfReplicas, 10",
        "numberOfReplicas, 2.5",
        "numberOfReplicas, 99999999999",
        "iopsLimit, 9",
        "iopsLimit, 5k",
        "bytesPerSecondLimit, 50",
        "bytesPerSecondLimit, fast",
        "fsType, btrfs",
        "nodeSelector, a=b",
        "diskSelector, a b",
        "dataLocality, true",
        "dataLocality, strict-local"
    })
    void aParameterThatCannotBeHonouredIsRefusedByName(String key, String value) {
        assertRefused(() -> ClassParameters.parse(Map.of(key, value)), Status.Code.INVALID_ARGUMENT, key);
    }

    @Test
    void twoAnswersToOneQuestionAreRefused() {
        assertRefused(
                () -> ClassParameters.parse(Map.of("fsType", "xfs", "csi.storage.k8s.io/fstype", "ext4")),
                Status.Code.INVALID_ARGUMENT,
                "twice");
        assertRefused(
                () -> VolumeAccess.of(mount("ext4", Mode.SINGLE_NODE_WRITER), Map.of("fsType", "xfs")),
                Status.Code.INVALID_ARGUMENT,
                "fsType");
    }

    @Test
    void onlyAccessFromOneNodeIsGiven() {
        assertThat(Stream.of(Mode.values())
                        .filter(mode -> mode != Mode.UNRECOGNIZED)
                        .filter(mode -> VolumeAccess.objection(List.of(mount("", mode)), Map.of())
                                .isEmpty()))
                .containsExactly(
                        Mode.SINGLE_NODE_WRITER,
                        Mode.SINGLE_NODE_READER_ONLY,
                        Mode.SINGLE_NODE_SINGLE_WRITER,
                        Mode.SINGLE_NODE_MULTI_WRITER);
        assertThat(VolumeAccess.of(mount("", Mode.SINGLE_NODE_READER_ONLY), Map.of("fsType", "xfs"))
                        .options())
                .isEqualTo(new MountOptions(FileSystemType.XFS, true, List.of()));
    }

    @Test
    void whatTheProductLacksIsRefusedBeforeTheServerIsAsked() {
        Provisioner provisioning = new Provisioner(new ControlPlane(null));
        CreateVolumeRequest plain = CreateVolumeRequest.newBuilder()
                .setName("data")
                .addVolumeCapabilities(mount("", Mode.SINGLE_NODE_WRITER))
                .build();
        TopologyRequirement zone = TopologyRequirement.newBuilder()
                .addRequisite(Topology.newBuilder().putSegments("topology.kubernetes.io/zone", "a"))
                .build();

        assertRefused(
                () -> provisioning.create(plain.toBuilder()
                        .setVolumeContentSource(VolumeContentSource.getDefaultInstance())
                        .build()),
                Status.Code.INVALID_ARGUMENT,
                "snapshot");
        assertRefused(
                () -> provisioning.create(
                        plain.toBuilder().putChangeable("iops", "1").build()),
                Status.Code.INVALID_ARGUMENT,
                "mutable");
        assertRefused(
                () -> provisioning.create(
                        plain.toBuilder().setAccessibilityRequirements(zone).build()),
                Status.Code.RESOURCE_EXHAUSTED,
                "allowedTopologies");
        assertRefused(
                () -> provisioning.create(
                        plain.toBuilder().clearVolumeCapabilities().build()),
                Status.Code.INVALID_ARGUMENT,
                "volume_capabilities");
    }

    @Property(seed = "1", tries = 300)
    void aSizeIsWithinTheRangeOrTheRangeIsRefused(
            @ForAll @LongRange(max = 1L << 47) long required,
            @ForAll @LongRange(max = 1L << 21) long slack,
            @ForAll boolean limited) {
        SizeRange sizes = SizeRange.of(CapacityRange.newBuilder()
                .setRequiredBytes(required)
                .setLimitBytes(limited ? required + slack : 0)
                .build());
        long smallestThatFits = (Math.max(required, VolumeSpec.MIN_SIZE.bytes()) + 511) / 512 * 512;

        if (smallestThatFits > Math.min(sizes.most(), VolumeSpec.MAX_SIZE.bytes())) {
            assertRefused(() -> sizes.choose(VolumeSpec.MIN_SIZE), Status.Code.OUT_OF_RANGE, "64Ti");
        } else {
            Size size = sizes.choose(VolumeSpec.MIN_SIZE);
            assertThat(sizes.allows(size)).isTrue();
            assertThat(new VolumeSpec(size, 1, Map.of(), List.of()).size()).isEqualTo(size);
        }
    }

    @Property(seed = "2", tries = 300)
    void differentClaimsGetDifferentNames(@ForAll @StringLength(min = 1, max = 128) String name) {
        VolumeName volume = VolumeHandle.nameFor(name);
        VolumeHandle handle = new VolumeHandle(volume, VolumeId.next(new Ids(new Random(1))));

        assertThat(VolumeHandle.parse(handle.toString())).contains(handle);
        assertThat(handle.toString()).hasSizeLessThanOrEqualTo(128);
        assertThat(VolumeHandle.parse(name)).isEmpty();
        assertThat(Stream.of(name + " ", "a" + name, "A" + name, volume.value())
                        .filter(other -> !other.equals(name))
                        .map(VolumeHandle::nameFor))
                .doesNotHaveDuplicates()
                .doesNotContain(volume);
    }

    @Property(seed = "3", tries = 300)
    void theRoomIsWhatPlacingUnitByUnitFills(
            @ForAll @net.jqwik.api.constraints.Size(max = 6) List<@IntRange(max = 30) Integer> free,
            @ForAll @IntRange(min = 1, max = 4) int replicas) {
        int[] left = free.stream().mapToInt(Integer::intValue).sorted().toArray();
        int placed = 0;
        for (; left.length >= replicas && left[left.length - replicas] > 0; placed++) {
            IntStream.rangeClosed(1, replicas).forEach(rank -> left[left.length - rank]--);
            Arrays.sort(left);
        }

        Capacity capacity =
                Capacity.of(free.stream().map(bytes -> new long[] {bytes}).toList(), replicas);
        assertThat(capacity.total().bytes()).isEqualTo(placed);
        assertThat(capacity.largest().exceeds(capacity.total())).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "NO_ROOM, RESOURCE_EXHAUSTED",
        "VOLUME_BUSY, ABORTED",
        "VOLUME_ATTACHED, FAILED_PRECONDITION",
        "PRECONDITION_FAILED, NOT_FOUND",
        "NODE_NOT_FOUND, NOT_FOUND",
        "INTERNAL_ERROR, UNAVAILABLE",
        "UNAVAILABLE, UNAVAILABLE",
        "UNAUTHENTICATED, UNAUTHENTICATED",
        "INVALID_SIZE, INVALID_ARGUMENT"
    })
    void aRefusalGetsTheSpecificationsCode(RefusalCode refusal, Status.Code code) {
        assertRefused(
                () -> {
                    throw new ProblemException(Problem.of(refusal.because("The cause.", "The hint.")));
                },
                code,
                "The cause. The hint.");
    }

    @Property(seed = "8", tries = 200)
    void anyNameGivesASnapshotWhoseIdFitsTheProtocolAndIsNoVolumes(
            @ForAll @StringLength(min = 1, max = 128) String name) {
        SnapshotHandle handle =
                new SnapshotHandle(new VolumeName("v".repeat(63)), new SnapshotId("snap-" + "0".repeat(20)));

        assertThat(SnapshotHandle.nameFor(name)).isNotEqualTo(SnapshotHandle.nameFor(name + " "));
        assertThat(SnapshotHandle.parse(name)).isEmpty();
        assertThat(SnapshotHandle.parse(handle.toString())).contains(handle);
        assertThat(handle.toString()).hasSizeLessThanOrEqualTo(128);
        assertThat(VolumeHandle.parse(handle.toString())).isEmpty();
    }

    @Property(seed = "9", tries = 200)
    void aBackupsIdFitsTheProtocolAndIsNoSnapshots(@ForAll @StringLength(max = 128) String other) {
        BackupHandle handle = new BackupHandle(new TargetName("t".repeat(63)), new BackupId("bak-" + "0".repeat(20)));

        assertThat(BackupHandle.parse(handle.toString())).contains(handle);
        assertThat(handle.toString()).hasSizeLessThanOrEqualTo(128);
        assertThat(SnapshotHandle.parse(handle.toString())).isEmpty();
        assertThat(BackupHandle.parse(other)).isEmpty();
        assertThat(BackupHandle.parse("data:snap-" + "0".repeat(20))).isEmpty();
    }

    @Test
    void aSnapshotClassAsksForABackupInHoldfastsWordsOrLonghorns() {
        assertThat(SnapshotParameters.parse(Map.of("Type", " Backup", "target", "offsite ")))
                .isEqualTo(new SnapshotParameters(true, new TargetName("offsite")));
        assertThat(SnapshotParameters.parse(Map.of("type", "bak", "target", "")))
                .isEqualTo(new SnapshotParameters(true, null));
        assertThat(SnapshotParameters.parse(Map.of("type", "snap")))
                .isEqualTo(SnapshotParameters.parse(Map.of("csi.storage.k8s.io/volumesnapshot/name", "x")))
                .isEqualTo(new SnapshotParameters(false, null));
        assertRefused(
                () -> SnapshotParameters.parse(Map.of("target", "offsite")), Status.Code.INVALID_ARGUMENT, "Set type");
        assertRefused(
                () -> SnapshotParameters.parse(Map.of("type", "bak", "backupMode", "full")),
                Status.Code.INVALID_ARGUMENT,
                "'backupMode'");
    }

    @Test
    void aCopyIsAtLeastAsLargeAsItsOriginal() {
        Size original = Size.mebibytes(300);
        Size smallest = Size.mebibytes(2);

        assertThat(new SizeRange(0, Long.MAX_VALUE).chooseForCopy(original, smallest))
                .isEqualTo(original);
        assertThat(new SizeRange(1 << 20, Long.MAX_VALUE).chooseForCopy(original, smallest))
                .isEqualTo(original);
        assertThat(new SizeRange(1 << 30, 1 << 30).chooseForCopy(original, smallest))
                .isEqualTo(Size.gibibytes(1));
        assertRefused(
                () -> new SizeRange(0, 1 << 28).chooseForCopy(original, smallest), Status.Code.OUT_OF_RANGE, "300Mi");
    }

    private static VolumeCapability mount(String type, Mode mode) {
        VolumeCapability.Builder capability = VolumeCapability.newBuilder();
        capability.getMountBuilder().setFsType(type);
        capability.getAccessModeBuilder().setMode(mode);
        return capability.build();
    }

    private static void assertRefused(Runnable call, Status.Code code, String words) {
        RuntimeException refusal = catchRuntimeException(call::run);
        assertThat(refusal).isNotNull();
        Status status = GrpcCalls.statusOf(refusal);
        assertThat(status.getCode()).isEqualTo(code);
        assertThat(status.getDescription()).contains(words);
    }
}
