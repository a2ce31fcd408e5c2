package dev.holdfast.cli.program;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * All that a command takes from the process around it.
 *
 * @param launcher the path of the {@code holdfast} script
 */
public record Context(Terminal terminal, Map<String, String> environment, String launcher, StopSignal stop) {
    /** An empty variable counts as unset. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    /** Holdfast's own directory under an XDG base directory. The specification says to ignore a relative one. */
    public Path xdgDirectory(String variable, String underHome) {
        Path home = Path.of(variable("HOME").orElseGet(() -> System.getProperty("user.home")));
        return variable(variable)
                .map(Path::of)
                .filter(Path::isAbsolute)
                .orElse(home.resolve(underHome))
                .resolve("holdfast");
    }
}
