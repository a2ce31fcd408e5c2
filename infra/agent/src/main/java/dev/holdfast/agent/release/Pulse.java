package dev.holdfast.agent.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** How an agent on trial shows its keeper that it has not hung. Only a change counts, so no clock matters. */
record Pulse(Path data) {
    void beat() throws IOException {
        Files.writeString(file(), Long.toString(System.nanoTime()));
    }

    String read() throws IOException {
        try {
            return Files.readString(file(), java.nio.charset.StandardCharsets.ISO_8859_1);
        } catch (NoSuchFileException e) {
            return "";
        }
    }

    private Path file() {
        return data.resolve("trial.pulse");
    }
}
