package dev.holdfast.cli.audit;

import dev.holdfast.cli.Converters;
import java.nio.file.Path;
import picocli.CommandLine.ITypeConverter;

/** A path to write to, where a bare {@code -} is standard output. */
public final class FileOrOutput implements ITypeConverter<Path> {
    /** Every other path is absolute. */
    static final Path STANDARD = Path.of("-");

    @Override
    public Path convert(String text) {
        return text.equals("-") ? STANDARD : Converters.path(text);
    }
}
