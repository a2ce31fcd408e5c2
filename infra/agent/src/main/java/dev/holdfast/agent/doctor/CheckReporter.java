package dev.holdfast.agent.doctor;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.DoctorReport.Check;
import dev.holdfast.api.agent.DoctorReport.Result;
import dev.holdfast.api.client.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IOFunction;

/** Makes the findings of one check. */
record CheckReporter(String name) {

    /** Trouble fails this check, and leaves the others to run. */
    static Check of(String name, IOFunction<CheckReporter, Check> trial) {
        CheckReporter report = new CheckReporter(name);
        try {
            return trial.apply(report);
        } catch (IOException | UncheckedIOException | UnusableException | ProblemException e) {
            return report.failed(Log.describe(e));
        }
    }

    Check ok(String detail) {
        return new Check(name, Result.OK, detail);
    }

    Check warning(String detail) {
        return new Check(name, Result.WARNING, detail);
    }

    Check failed(String detail) {
        return new Check(name, Result.FAILED, detail);
    }
}
