package dev.holdfast.commands.value;

/** Who sent a command: a token's name, {@code node:<name>} for an agent, or {@code holdfast} itself. */
public record Actor(String value) implements Text {
    public static final Actor HOLDFAST = new Actor("holdfast");

    public static Actor of(NodeName node) {
        return new Actor("node:" + node);
    }

    @Override
    public String toString() {
        return value;
    }
}
