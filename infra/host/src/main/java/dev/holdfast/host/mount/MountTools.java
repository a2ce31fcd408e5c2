package dev.holdfast.host.mount;

import dev.holdfast.host.process.Executables;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;

/** Runs the system's programs for a mount. Every failure is a {@link MountException}. */
final class MountTools {
    /** A volume holds I/O for seconds while a replica is dropped, and a check of a large file system takes minutes. */
    private static final ProgramRunner RUNNER = new ProgramRunner(Duration.ofMinutes(30), Integer.MAX_VALUE);

    private static final int QUOTED_LENGTH = 600;

    private MountTools() {}

    /** The output of a program that has to succeed. */
    static String run(Object... command) {
        ProgramRunner.Result result = attempt(command);
        if (result.status() != 0) {
            throw failure(command[0].toString(), result);
        }
        return result.output();
    }

    static ProgramRunner.Result attempt(Object... command) {
        require(command[0].toString());
        try {
            return RUNNER.run(Stream.of(command).map(Object::toString).toArray(String[]::new));
        } catch (IOException e) {
            throw new MountException("run " + command[0], e);
        }
    }

    static void require(String... programs) {
        Executables.require(MountException.Kind.NOT_READY::exception, programs);
    }

    static MountException failure(String program, ProgramRunner.Result result) {
        String words = result.output().strip().replaceAll("\\s+", " ");
        return MountException.Kind.FAILED.exception(program + " ended with status " + result.status() + ": "
                + words.substring(Math.max(0, words.length() - QUOTED_LENGTH)));
    }
}
