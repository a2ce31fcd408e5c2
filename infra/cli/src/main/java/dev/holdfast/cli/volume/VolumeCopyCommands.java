package dev.holdfast.cli.volume;

import dev.holdfast.cli.image.ImageFormat;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.VolumeName;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code holdfast volume} that copy one to or from another, or an image. */
interface VolumeCopyCommands {
    Context context();

    @Command(
            name = "clone",
            description = "Copy a volume, as it is or at a snapshot, into a new one that is independent of it.",
            footer = {
                "%nExamples:",
                "  holdfast volume clone data data-test --replicas 1",
                "  holdfast volume clone data@monday data-again --size 20Gi"
            })
    default void copy(
            @Parameters(paramLabel = "SOURCE[@SNAPSHOT]", description = "What to copy. It may be attached.")
                    VolumeReference source,
            @Parameters(paramLabel = "NEW", description = "The new volume.") VolumeName name,
            @Mixin NewVolumeOptions wanted,
            @Mixin ChangeFlags flags) {
        wanted.cloneOf(source, name, flags.begin(context()));
    }

    @Command(
            name = "import",
            description = "Create a volume from a raw or qcow2 image, or from a block device.",
            footer = {
                "%nExamples:",
                "  holdfast volume import data disk.qcow2",
                "  holdfast volume import data /dev/longhorn/pvc-1 --format raw --size 20Gi"
            })
    default void importImage(
            @Parameters(paramLabel = "NAME", description = "The new volume.") VolumeName name,
            @Parameters(paramLabel = "FILE", description = "The image. It can name no backing or data file.") Path file,
            @Option(
                            names = {"-f", "--format"},
                            paramLabel = "FORMAT",
                            description = "raw or qcow2. Default: by its header.")
                    @Nullable
                    ImageFormat format,
            @Mixin NewVolumeOptions wanted,
            @Mixin ChangeFlags flags)
            throws IOException {
        new ImageTransfers(context(), flags).importImage(name, file, format, wanted);
    }

    @Command(
            name = "export",
            description = "Write a volume, as it is or at a snapshot, to a sparse image file.",
            footer = {
                "%nExamples:",
                "  holdfast volume export data@monday monday.qcow2",
                "  holdfast volume export data latest.img --format raw --force"
            })
    default void export(
            @Parameters(paramLabel = "NAME[@SNAPSHOT]", description = "What to write. It may be attached.")
                    VolumeReference source,
            @Parameters(paramLabel = "FILE", description = "It appears only once it is whole.") Path file,
            @Option(
                            names = {"-f", "--format"},
                            paramLabel = "FORMAT",
                            description = "raw or qcow2. Default: qcow2 if FILE ends in .qcow2, or else raw.")
                    @Nullable
                    ImageFormat format,
            @Option(
                            names = {"--force", "--overwrite"},
                            description = "Replace FILE if it exists.")
                    boolean replace,
            @Mixin ChangeFlags flags)
            throws IOException {
        new ImageTransfers(context(), flags).export(source, file, format, replace);
    }
}
