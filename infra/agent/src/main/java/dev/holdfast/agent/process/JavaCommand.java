package dev.holdfast.agent.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How the agent starts another JVM from its own jar. */
public final class JavaCommand {
    private JavaCommand() {}

    /** All but the class path and the main class. The operator's options, which {@code variable} holds, come last and so win. */
    public static List<String> of(String program, List<String> flags, String variable) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags);
        Path archive = Path.of(System.getProperty("java.class.path").split(":", -1)[0])
                .toAbsolutePath()
                .resolveSibling("holdfast-" + program + ".jsa");
        if (Files.exists(archive)) {
            command.addAll(List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off"));
        }
        Stream.of(System.getenv().getOrDefault(variable, "").split("\\s+"))
                .filter(option -> !option.isEmpty())
                .forEach(command::add);
        return command;
    }
}
