package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An index, a page or a pack of some volume.
 *
 * @param owner the backup that wrote it, which may be long gone
 */
record DataName(BackupId owner, Type type, int segment, long random) {
    static final String ROOT = "data/";
    static final int STORED_BYTES = 32;

    private static final int OWNER_BYTES = STORED_BYTES - Long.BYTES;
    private static final HexFormat HEX = HexFormat.of();
    private static final Pattern FORM =
            Pattern.compile("(" + Markers.ID + ")/([0-7][0-9a-f]{7})-([0-9a-f]{16})\\.(index|page|pack|damaged)");

    enum Type {
        INDEX,
        PAGE,
        PACK,
        /** An empty object beside a pack that a reader found damaged. */
        DAMAGED
    }

    static String prefix(VolumeId volume) {
        return ROOT + volume + "/";
    }

    /** Reads what follows the volume's prefix. */
    static Optional<DataName> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new DataName(
                        new BackupId(parts.group(1)),
                        Type.valueOf(parts.group(4).toUpperCase(Locale.ROOT)),
                        HexFormat.fromHexDigits(parts.group(2)),
                        HexFormat.fromHexDigitsToLong(parts.group(3))))
                : Optional.empty();
    }

    static DataName read(ByteBuffer in, Type type, int segment) {
        byte[] owner = new byte[OWNER_BYTES];
        in.get(owner);
        return new DataName(new BackupId(new String(owner, US_ASCII).intern()), type, segment, in.getLong());
    }

    void write(ByteBuffer out) {
        out.put(owner.value().getBytes(US_ASCII)).putLong(random);
    }

    DataName as(Type other) {
        return new DataName(owner, other, segment, random);
    }

    String in(VolumeId volume) {
        return prefix(volume) + this;
    }

    @Override
    public String toString() {
        return owner + "/" + HEX.toHexDigits(segment) + "-" + HEX.toHexDigits(random) + "."
                + type.name().toLowerCase(Locale.ROOT);
    }
}
