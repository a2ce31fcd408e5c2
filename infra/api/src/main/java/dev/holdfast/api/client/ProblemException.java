package dev.holdfast.api.client;

import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.stream.Stream;

/** The server refused a request. */
public final class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Problem problem;

    public ProblemException(Problem problem) {
        super(problem.detail() + " " + problem.hint());
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }

    /** For a caller that can deal with only these refusals. */
    public void rethrowUnless(RefusalCode... expected) {
        if (Stream.of(expected).noneMatch(problem::is)) {
            throw this;
        }
    }
}
