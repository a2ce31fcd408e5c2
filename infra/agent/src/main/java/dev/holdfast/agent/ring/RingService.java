package dev.holdfast.agent.ring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A daemon of the ring. */
enum RingService {
    COROSYNC("corosync", "cmap"),
    PACEMAKER("pacemaker", "pacemakerd");

    private final String label;
    private final Pattern listener;

    RingService(String label, String socket) {
        this.label = label;
        // The flags are those of a listening socket. Its name is abstract and padded, or a file's.
        this.listener = Pattern.compile(" 00010000 .* (@|/var/run/|/run/)" + socket + "@*$");
    }

    /** Whether it takes requests, whoever started it. The kernel's table tells that without starting a tool. */
    boolean listens() throws IOException {
        try (Stream<String> sockets = Files.lines(Path.of("/proc/net/unix"), ISO_8859_1)) {
            return sockets.anyMatch(listener.asPredicate());
        }
    }

    @Override
    public String toString() {
        return label;
    }
}
