package dev.holdfast.commands.value;

/** A value that is written as one JSON string and read back through its {@code String} constructor. */
public interface Text {
    String value();
}
