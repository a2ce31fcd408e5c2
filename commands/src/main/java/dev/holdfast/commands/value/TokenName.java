package dev.holdfast.commands.value;

/** What people call a token. */
public record TokenName(String value) implements Text {
    public TokenName {
        value = Names.check("token", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
