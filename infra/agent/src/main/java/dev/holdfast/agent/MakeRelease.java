package dev.holdfast.agent;

import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.release.Release;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.value.Version;
import dev.holdfast.host.process.Executables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast agent make-release}. */
@Command(
        name = "make-release",
        description = "Copies this agent and a storage daemon into a release, which nodes can be upgraded to.",
        footer = {"%nExample:", "  holdfast agent make-release /opt/holdfast-releases/0.4.1"})
final class MakeRelease implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The new release's directory.")
    private Path directory = Path.of("");

    @Option(names = "--as", paramLabel = "VERSION", description = "The release's version. Default: this agent's.")
    private @Nullable String version;

    @Option(
            names = "--storage-daemon",
            paramLabel = "FILE",
            description = "Default: the qemu-storage-daemon on the PATH.")
    private @Nullable Path storageDaemon;

    @Override
    public Integer call() {
        Path agent = Path.of(System.getProperty("java.class.path"));
        Path daemon = storageDaemon != null
                ? storageDaemon
                : Executables.find(AgentTools.QSD)
                        .orElseThrow(() -> new UnusableException(
                                "There is no qemu-storage-daemon on the PATH. Name one with --storage-daemon."));
        if (!Files.isRegularFile(agent) || !Files.isRegularFile(daemon) || !Files.isExecutable(daemon)) {
            throw new UnusableException(
                    Files.isRegularFile(agent)
                            ? daemon + " is not an executable file."
                            : "Only a packaged agent can make a release.");
        }
        try {
            Release release = Release.make(
                    directory.toAbsolutePath(), new Version(version != null ? version : Main.version()), agent, daemon);
            System.out.println("The release " + release.version() + " is in " + release.directory() + ".");
        } catch (IOException e) {
            throw new UnusableException("Cannot write the release to " + directory + ": " + Log.describe(e), e);
        }
        return 0;
    }
}
