package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.http.ExportRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.image.ImageFormat;
import dev.holdfast.cli.image.SourceImage;
import dev.holdfast.cli.image.Transfer;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.OutputFile;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code holdfast volume import} and {@code export}. The bytes go between this machine's {@code qemu-img} and a node. */
record ImageTransfers(Context context, ChangeFlags flags) {

    void importImage(VolumeName name, Path file, @Nullable ImageFormat format, NewVolumeOptions wanted)
            throws IOException {
        context.stop().catchSignals();
        Change change = flags.begin(context);
        SourceImage image = SourceImage.inspect(context, file, format);
        VolumeRequest request = wanted.forImage(image.size());
        try (Transfer transfer = new Transfer(
                context, change, (client, options) -> client.createVolume(name, request, options.underNewName()))) {
            // A new replica reads as zeros, so holes need not be sent. With this cache mode, the last request is a
            // flush.
            transfer.copy(
                    "import " + name,
                    // The other replicas then copy the first, which the operation counts as the second half.
                    requireNonNullElse(request.replicaCount(), VolumeSpec.DEFAULT_REPLICA_COUNT) > 1 ? 2 : 1,
                    remote -> List.of(
                            "-n", "--target-is-zero", "-W", "-t", "writeback", "-O", "raw", image.spec(), remote));
            transfer.finishImport("Imported " + file + " (" + image.format().driver() + ", " + image.size()
                    + ") as volume " + name + ".");
        }
    }

    void export(VolumeReference source, Path file, @Nullable ImageFormat stated, boolean replace) throws IOException {
        context.stop().catchSignals();
        ImageFormat format =
                Optional.ofNullable(stated).or(() -> ImageFormat.ofName(file)).orElse(ImageFormat.RAW);
        Change change = flags.begin(context);
        try (OutputFile output = new OutputFile(file, replace)) {
            VolumeId id = change.connection()
                    .call(client -> client.volume(source.volume()))
                    .id();
            ExportRequest request = new ExportRequest(source.snapshot());
            try (Transfer transfer = new Transfer(
                    context,
                    change,
                    (client, options) -> client.snapshots().export(source.volume(), request, options.pinnedTo(id)))) {
                // With this cache mode qemu-img flushes, which may take long, while the lease is still renewed.
                transfer.copy(
                        "export " + source,
                        1,
                        remote -> List.of(
                                "-t",
                                "writeback",
                                "-O",
                                format.driver(),
                                remote,
                                output.partial().toString()));
                output.sync();
                OperationInfo operation = transfer.finishExport(output.partial(), format);
                output.publish();
                change.report(
                        operation, () -> List.of("Exported " + source + " to " + file + " (" + format.driver() + ")."));
            }
        }
    }
}
