package dev.holdfast.commands.value;

/** A part of a volume. */
public record ByteRange(long offset, long length) {
    public long end() {
        return offset + length;
    }
}
