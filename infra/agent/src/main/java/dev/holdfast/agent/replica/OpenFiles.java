package dev.holdfast.agent.replica;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The layers that a replica server has open, as the kernel lists them. */
record OpenFiles(ProcessId server) {
    private static final Pattern LAYER =
            Pattern.compile(".*/([^/]+)/layer-\\d+\\.qcow2( \\(deleted\\))?", Pattern.DOTALL);

    /** The replicas whose writes go to a file that has been deleted, whatever may have its name now. */
    Set<String> unlinked() throws IOException {
        return replicas(layer -> layer.group(2) != null);
    }

    Set<String> replicas() throws IOException {
        return replicas(layer -> true);
    }

    private Set<String> replicas(Predicate<Matcher> which) throws IOException {
        return Directories.list(descriptors()).stream()
                .flatMap(descriptor -> layerAt(descriptor).stream())
                .filter(which)
                .map(layer -> layer.group(1))
                .collect(Collectors.toSet());
    }

    private Path descriptors() {
        return server.proc().resolve("fd");
    }

    private static Optional<Matcher> layerAt(Path descriptor) {
        try {
            return Optional.of(LAYER.matcher(Files.readSymbolicLink(descriptor).toString()))
                    .filter(Matcher::matches);
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
