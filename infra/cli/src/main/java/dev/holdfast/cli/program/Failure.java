package dev.holdfast.cli.program;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.Problem;
import dev.holdfast.backup.TargetException;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.file.FileErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.Optional;

/** Ends a command with one line, which says what went wrong and what to do, and an exit code. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ExitCode exitCode;

    public Failure(ExitCode exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }

    public static Failure badInput(String message) {
        return new Failure(ExitCode.BAD_INPUT, message);
    }

    public static Failure failed(String message) {
        return new Failure(ExitCode.FAILED, message);
    }

    /** The failure that an exception stands for, or none if it is a bug. */
    public static Optional<Failure> from(Exception error) {
        if (error instanceof Failure failure) {
            return Optional.of(failure);
        } else if (error instanceof ProblemException refused) {
            Problem problem = refused.problem();
            String message = problem.detail() + " " + problem.hint() + " (" + problem.code() + ")";
            return Optional.of(new Failure(ExitCode.ofHttpStatus(problem.status()), message));
        } else if (error instanceof RefusedException refused) {
            return Optional.of(badInput(
                    refused.refusal().detail() + " " + refused.refusal().hint()));
        } else if (error instanceof UncheckedIOException unchecked) {
            return from(requireNonNull(unchecked.getCause()));
        } else if (error instanceof TargetException target) {
            ExitCode code =
                    switch (target.kind()) {
                        case WRONG_KEY, REFUSED -> ExitCode.NOT_AUTHORISED;
                        case ABSENT, NO_BACKUP -> ExitCode.NOT_FOUND;
                        case UNREACHABLE -> ExitCode.NO_SERVER;
                        case FULL, DAMAGED -> ExitCode.FAILED;
                    };
            return Optional.of(new Failure(code, String.valueOf(target.getMessage())));
        } else if (error instanceof IOException io) {
            String file = io instanceof FileSystemException about ? about.getFile() + ": " : "";
            return Optional.of(failed(file + FileErrors.cause(io)));
        }
        return Optional.empty();
    }

    public ExitCode exitCode() {
        return exitCode;
    }
}
