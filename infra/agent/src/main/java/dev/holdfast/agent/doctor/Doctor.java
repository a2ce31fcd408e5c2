package dev.holdfast.agent.doctor;

import dev.holdfast.agent.replica.ListenAddress;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.DiskOption;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.zfs.PoolOption;
import dev.holdfast.agent.zfs.PoolSetup;
import dev.holdfast.api.agent.DoctorReport;
import dev.holdfast.api.agent.DoctorReport.Check;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.UnexpectedStatusException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.tls.TlsFailure;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks what an agent with these options would need. It changes nothing, so it can run beside one. */
public record Doctor(
        @Nullable Path dataDirectory,
        List<DiskOption> disks,
        List<PoolOption> pools,
        @Nullable Size capacity,
        ListenAddress wanted,
        List<URI> urls) {
    public DoctorReport examine() {
        List<Check> checks = new ArrayList<>(MachineChecks.checks());

        checks.add(CheckReporter.of(
                "data-dir",
                report -> dataDirectory == null
                        ? report.warning("Not checked. Give --data-dir or --config.")
                        : DirectoryChecks.durable(report, dataDirectory, disks.isEmpty() ? capacity : null)));
        disks.forEach(disk -> checks.add(CheckReporter.of(
                "disk",
                report -> DirectoryChecks.durable(
                        report, disk.path(), disk.capacity() == null ? capacity : disk.capacity()))));
        pools.forEach(pool -> checks.add(CheckReporter.of("zfs-pool", report -> report.ok(PoolSetup.examine(pool)))));
        checks.add(CheckReporter.of("address", this::address));
        checks.addAll(servers());
        return new DoctorReport(checks);
    }

    private Check address(CheckReporter report) {
        // A node that has run has a replica server, which may well hold the port.
        boolean hasRun = dataDirectory != null && DataDirectory.hasIdentity(dataDirectory);
        InetSocketAddress address = (hasRun ? new ListenAddress(wanted.host(), 0) : wanted).claim();
        return address.getAddress().isLoopbackAddress()
                ? report.warning("Only nodes on this machine can reach " + wanted.host() + ". Give --address.")
                : report.ok("Replicas can be served on " + wanted.host() + ".");
    }

    /** One server is enough to work with. */
    private List<Check> servers() {
        if (urls.isEmpty()) {
            return List.of(new CheckReporter("server").warning("Not checked. Give --server or --config."));
        }
        List<Check> checks = Threads.inParallel(urls, url -> CheckReporter.of("server", report -> server(report, url)));
        boolean anyReady = checks.stream().anyMatch(check -> check.result() == DoctorReport.Result.OK);
        return checks.stream()
                .map(check -> anyReady && check.result() == DoctorReport.Result.FAILED
                        ? new CheckReporter(check.name()).warning(check.detail())
                        : check)
                .toList();
    }

    private Check server(CheckReporter report, URI url) {
        try {
            new AgentClient(url, "none").requireReady();
            return report.ok(url + " is ready.");
        } catch (UncheckedIOException e) {
            return e.getCause() instanceof UnexpectedStatusException answer && answer.status() == 503
                    ? report.warning(url + " answers, but is not ready.")
                    : report.failed(Log.describe(e)
                            + (e.getCause() instanceof TlsFailure ? "" : ". Check --server, and that it runs."));
        }
    }
}
