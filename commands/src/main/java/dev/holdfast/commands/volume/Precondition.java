package dev.holdfast.commands.volume;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Text;
import org.jspecify.annotations.Nullable;

/**
 * What a caller takes for granted. The change is refused if that does not hold.
 *
 * @param revision the one that the caller saw
 * @param newName whether the name of what is to be made has to be free
 */
public record Precondition(@Nullable Long revision, boolean newName) {
    public static final Precondition NONE = new Precondition(null);

    public Precondition(@Nullable Long revision) {
        this(revision, false);
    }

    public static RefusedException nameTaken(Text name, String holder) {
        return RefusalCode.PRECONDITION_FAILED.exception(
                "The name " + name.value() + " is taken. " + holder + ", and nothing was changed.",
                "Choose another name.");
    }
}
