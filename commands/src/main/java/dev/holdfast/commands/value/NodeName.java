package dev.holdfast.commands.value;

/** What people call a node. One member holds a name at a time. */
public record NodeName(String value) implements Text {
    public NodeName {
        value = Names.check("node", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
