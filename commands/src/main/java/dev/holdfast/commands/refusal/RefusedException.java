package dev.holdfast.commands.refusal;

/** Carries a {@link Refusal} out of a constructor, a parser or a rule. */
public final class RefusedException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final transient Refusal refusal;

    RefusedException(Refusal refusal) {
        super(refusal.detail() + " " + refusal.hint());
        this.refusal = refusal;
    }

    public Refusal refusal() {
        return refusal;
    }
}
