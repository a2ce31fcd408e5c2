package dev.holdfast.agent.release;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The releases that are installed beside each other, one to a subdirectory. */
public final class InstalledReleases {
    private static final int MAX_RELEASES = 100;

    private final Path directory;
    private Map<List<Object>, Optional<String>> flaws = Map.of();

    public InstalledReleases(Path directory) {
        this.directory = directory;
    }

    /** A release's programs are read again only when their size or time has changed. */
    synchronized List<NodeReport.Installed> list() throws IOException {
        Map<List<Object>, Optional<String>> current = new HashMap<>();
        List<NodeReport.Installed> found = new ArrayList<>();
        Map<Version, Set<Release.Manifest>> whole = new HashMap<>();
        List<Path> paths = Directories.list(directory).stream()
                .filter(Files::isDirectory)
                .filter(path -> !path.getFileName().toString().startsWith("."))
                .toList();
        if (paths.size() > MAX_RELEASES) {
            found.add(new NodeReport.Installed(
                    directory.toString(),
                    null,
                    "It has " + paths.size() + " subdirectories, and only the first " + MAX_RELEASES + " are read."));
        }
        for (Path path : paths.subList(0, Math.min(paths.size(), MAX_RELEASES))) {
            try {
                Release release = Release.at(path);
                List<Object> key = List.of(release, mark(release.agent()), mark(release.storageDaemon()));
                Optional<String> flaw = flaws.containsKey(key) ? requireNonNull(flaws.get(key)) : release.flaw();
                current.put(key, flaw);
                if (flaw.isEmpty()) {
                    whole.computeIfAbsent(release.version(), unused -> new HashSet<>())
                            .add(release.manifest());
                }
                found.add(new NodeReport.Installed(path.toString(), release.version(), flaw.orElse(null)));
            } catch (UnusableException e) {
                found.add(new NodeReport.Installed(path.toString(), null, Log.describe(e)));
            }
        }
        flaws = current;
        return found.stream()
                .map(each -> whole.getOrDefault(each.version(), Set.of()).size() > 1
                        ? new NodeReport.Installed(
                                each.path(),
                                each.version(),
                                "Different releases have this version. Remove all but one.")
                        : each)
                .toList();
    }

    /** The one whole release of this version, read again in full, with a daemon that runs. */
    Release require(Version version) throws IOException {
        List<Release> named = list().stream()
                .filter(each -> version.equals(each.version()))
                .map(each -> Release.at(Path.of(each.path())))
                .toList();
        List<Release> whole =
                named.stream().filter(release -> release.flaw().isEmpty()).toList();
        if (named.isEmpty()) {
            throw new UnusableException(directory + " has no release " + version + ".");
        } else if (whole.stream().map(Release::manifest).distinct().count() > 1) {
            throw new UnusableException(directory + " has different releases that all call themselves " + version
                    + ". Remove all but one.");
        }
        Release release = whole.isEmpty() ? named.get(0) : whole.get(0);
        (whole.isEmpty() ? release.flaw() : release.failureToRun()).ifPresent(flaw -> {
            throw new UnusableException("The release in " + release.directory() + " is damaged: " + flaw);
        });
        return release;
    }

    private static String mark(Path file) {
        return file.toFile().length() + " " + file.toFile().lastModified() + " " + Files.isExecutable(file);
    }
}
