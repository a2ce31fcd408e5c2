package dev.holdfast.cli;

import dev.holdfast.cli.backup.BackupReference;
import dev.holdfast.cli.text.Assignment;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.PathConverter;
import dev.holdfast.cli.volume.VolumeReference;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.host.mount.FileSystemType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads arguments as the vocabulary's own types, so that bad input is refused in the server's words before any request. */
final class Converters {
    private Converters() {}

    static void register(CommandLine line) {
        line.registerConverter(Size.class, refusing(Size::parse))
                .registerConverter(Duration.class, refusing(Durations::parse))
                .registerConverter(VolumeName.class, refusing(VolumeName::new))
                .registerConverter(NodeName.class, refusing(NodeName::new))
                .registerConverter(SnapshotName.class, refusing(SnapshotName::new))
                .registerConverter(ScheduleName.class, refusing(ScheduleName::new))
                .registerConverter(VolumeReference.class, refusing(VolumeReference::parse))
                .registerConverter(BackupName.class, refusing(BackupName::new))
                .registerConverter(TargetName.class, refusing(TargetName::new))
                .registerConverter(BackupReference.class, refusing(BackupReference::parse))
                .registerConverter(Tag.class, refusing(text -> new Tag(text.strip())))
                .registerConverter(AttachmentId.class, refusing(AttachmentId::new))
                .registerConverter(OperationId.class, refusing(OperationId::new))
                .registerConverter(VolumeKind.class, refusing(VolumeKind::parse))
                .registerConverter(FileSystemType.class, refusing(FileSystemType::parse))
                .registerConverter(Assignment.class, refusing(Assignment::parse))
                .registerConverter(Selector.class, refusing(Selector::new))
                .registerConverter(Integer.class, wholeNumber(Integer::valueOf))
                .registerConverter(int.class, wholeNumber(Integer::valueOf))
                .registerConverter(Long.class, wholeNumber(Long::valueOf))
                .registerConverter(long.class, wholeNumber(Long::valueOf))
                .registerConverter(Path.class, new PathConverter());
    }

    private static <T> ITypeConverter<T> refusing(Function<String, T> parse) {
        return text -> {
            try {
                return parse.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    private static <T> ITypeConverter<T> wholeNumber(Function<String, T> parse) {
        return text -> {
            try {
                return parse.apply(text);
            } catch (NumberFormatException e) {
                throw new TypeConversionException(
                        "'" + text + "' is not a whole number in digits, such as 1000, or is too large.");
            }
        };
    }
}
