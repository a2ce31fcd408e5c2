package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** One stay of a volume on a node. */
public record AttachmentId(String value) implements Text {
    public AttachmentId {
        value = Ids.check("att", value);
    }

    public static AttachmentId next(Ids ids) {
        return new AttachmentId(ids.next("att"));
    }

    @Override
    public String toString() {
        return value;
    }
}
