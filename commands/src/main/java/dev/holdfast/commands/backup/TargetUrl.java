package dev.holdfast.commands.backup;

import dev.holdfast.commands.value.Text;

/** Where a backup target is: {@code s3://BUCKET/PREFIX} or {@code file:///DIRECTORY}. It never holds a secret, so events and logs may. */
public record TargetUrl(String value) implements Text {
    public TargetUrl {
        value = value.strip();
    }

    @Override
    public String toString() {
        return value;
    }
}
