package dev.holdfast.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A system call that a thread is asleep in, as the kernel shows it.
 *
 * @param text its number and arguments
 * @param descriptor its first argument, which for every call that does I/O is the file
 * @param sleeps how often the thread has gone to sleep, which stays the same for as long as nothing wakes it
 */
public record SystemCall(String thread, String text, long descriptor, String sleeps) {
    private static final Pattern ON_DESCRIPTOR = Pattern.compile("\\d+ 0x(\\p{XDigit}{1,6}) .*", Pattern.DOTALL);
    private static final Pattern ASLEEP = Pattern.compile(
            "^State:\\s+[SD] .*^voluntary_ctxt_switches:\\s+(\\d+)", Pattern.DOTALL | Pattern.MULTILINE);

    /** Those whose first argument is small enough to be a descriptor. It takes the right to trace the process. */
    public static List<SystemCall> of(ProcessId process) throws IOException {
        List<SystemCall> calls = new ArrayList<>();
        for (Path thread : Directories.list(process.proc().resolve("task"))) {
            Matcher call = ON_DESCRIPTOR.matcher(read(thread.resolve("syscall")));
            if (call.matches()) {
                Matcher status = ASLEEP.matcher(read(thread.resolve("status")));
                if (status.find()) {
                    calls.add(new SystemCall(
                            thread.toString(), call.group(), Long.parseLong(call.group(1), 16), status.group(1)));
                }
            }
        }
        return calls;
    }

    /** Empty if the thread has ended. */
    private static String read(Path file) throws IOException {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            if (Files.exists(file)) {
                throw new IOException(
                        "A hung disk would not be noticed, because the replica server's threads cannot be seen.", e);
            }
            return "";
        }
    }
}
