package dev.holdfast.cli.image;

import dev.holdfast.commands.value.TypeNames;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The formats that are imported and exported. */
public enum ImageFormat {
    RAW,
    QCOW2;

    /** What the end of a file's name promises. {@code .img} promises nothing, as both formats are handed out under it. */
    public static Optional<ImageFormat> ofName(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(format -> name.endsWith("." + format.driver()))
                .findFirst();
    }

    /** QEMU's name for it, and the user's. */
    public String driver() {
        return TypeNames.spell(this);
    }
}
