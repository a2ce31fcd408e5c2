package dev.holdfast.agent.ring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.process.ProcessId;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Without systemd. The daemons outlive the agent, like its storage processes, and it signals none that it did not start. */
record DirectServiceManager(Path directory) implements ServiceManager {

    @Override
    public boolean isUp(RingService service) throws IOException {
        return started(service).filter(ProcessId::alive).isPresent() || service.listens();
    }

    @Override
    public void start(RingService service) throws IOException {
        Directories.create(directory);
        if (Files.exists(log(service))) {
            Files.move(log(service), directory.resolve(service + ".log.1"), StandardCopyOption.REPLACE_EXISTING);
        }
        List<String> command = service == RingService.COROSYNC ? List.of("corosync", "-f") : List.of("pacemakerd");
        try (Daemon daemon = Daemon.hold(log(service), "", command)) {
            StateFile.write(recordOf(service), daemon.id());
            daemon.release();
        }
    }

    @Override
    public void askToStop(RingService service) throws IOException {
        Optional<ProcessId> own = started(service).filter(ProcessId::alive);
        if (own.isEmpty() && service.listens()) {
            throw new UnusableException(
                    "There is no systemd, and the agent did not start this " + service + ". Stop it by hand.");
        }
        own.ifPresent(ProcessId::askToEnd);
    }

    @Override
    public void resume() throws IOException {
        String boot = ProcessId.current().bootId();
        for (RingService service : RingService.values()) {
            if (started(service).filter(id -> !id.bootId().equals(boot)).isPresent() && !isUp(service)) {
                Log.info("Starting " + service + ", which ran before this boot.");
                start(service);
            }
        }
    }

    @Override
    public String lastWords(RingService service) throws IOException {
        try (Stream<String> lines = Files.lines(log(service), ISO_8859_1)) {
            return (ProgramRunner.lastLines(lines.filter(line -> line.contains("error"))) + " See " + log(service)
                            + ".")
                    .strip();
        }
    }

    private Optional<ProcessId> started(RingService service) throws IOException {
        return StateFile.read(recordOf(service), ProcessId.class);
    }

    private Path recordOf(RingService service) {
        return directory.resolve(service + ".json");
    }

    private Path log(RingService service) {
        return directory.resolve(service + ".log");
    }
}
