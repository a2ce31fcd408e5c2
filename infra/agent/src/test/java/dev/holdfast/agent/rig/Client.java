package dev.holdfast.agent.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;

/** A {@code qemu-io} that stays connected to a URI. */
public final class Client implements Closeable {
    private static final String PROMPT = "qemu-io> ";

    private final Process process;

    public Client(String uri) throws IOException {
        process = new ProcessBuilder("qemu-io", "-f", "raw", "-t", "writeback", uri)
                .redirectErrorStream(true)
                .start();
        awaitPrompt();
    }

    /** Returns what the command printed. */
    public String run(String command) throws IOException {
        submit(command);
        return awaitPrompt();
    }

    public void submit(String command) throws IOException {
        process.getOutputStream().write((command + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    public String awaitPrompt() throws IOException {
        StringBuilder output = new StringBuilder();
        while (!output.toString().endsWith(PROMPT)) {
            int next = process.getInputStream().read();
            if (next < 0) {
                throw new EOFException("qemu-io ended: " + output);
            }
            output.append((char) next);
        }
        return output.substring(0, output.length() - PROMPT.length());
    }

    @Override
    public void close() {
        Programs.answerOf(process.destroyForcibly().onExit());
    }
}
