package dev.holdfast.cli.text;

import java.nio.file.Path;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an argument as an absolute path. */
public class PathConverter implements ITypeConverter<Path> {
    /** An empty path is an unset shell variable, and would otherwise mean the current directory. */
    @Override
    public Path convert(String text) {
        if (text.isBlank()) {
            throw new TypeConversionException("The path is empty.");
        }
        if (text.equals("-")) {
            throw new TypeConversionException(
                    "This cannot be standard input or output. Name a path, or write ./- for one that is called -.");
        }
        return Path.of(text).toAbsolutePath();
    }

    /** For a path to write to, where a bare {@code -} is standard output. */
    public static final class OrOutput extends PathConverter {
        public static final Path STANDARD = Path.of("-");

        @Override
        public Path convert(String text) {
            return text.equals("-") ? STANDARD : super.convert(text);
        }
    }
}
