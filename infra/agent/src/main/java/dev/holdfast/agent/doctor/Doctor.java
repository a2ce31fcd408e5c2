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
        List<Check> checks = new ArrayList<>(Machine.checks());
        checks.add(Verdicts.of("shared-memory", is -> Storage.writable(is, Path.of("/dev/shm"))));
        checks.add(Verdicts.of(
                "data-dir",
                is -> dataDirectory == null
                        ? is.warning("Not checked. Give --data-dir or --config.")
                        : Storage.durable(is, dataDirectory, disks.isEmpty() ? capacity : null)));
        disks.forEach(disk -> checks.add(Verdicts.of(
                "disk", is -> Storage.durable(is, disk.path(), disk.capacity() == null ? capacity : disk.capacity()))));
        pools.forEach(pool -> checks.add(Verdicts.of("zfs-pool", is -> is.ok(PoolSetup.examine(pool)))));
        checks.add(Verdicts.of("address", this::address));
        checks.addAll(servers());
        return new DoctorReport(checks);
    }

    private Check address(Verdicts is) {
        // A node that has run has a replica server, which may well hold the port.
        boolean hasRun = dataDirectory != null && DataDirectory.hasIdentity(dataDirectory);
        InetSocketAddress address = (hasRun ? new ListenAddress(wanted.host(), 0) : wanted).claim();
        return address.getAddress().isLoopbackAddress()
                ? is.warning("Only nodes on this machine can reach " + wanted.host() + ". Give --address.")
                : is.ok("Replicas can be served on " + wanted.host() + ".");
    }

    /** One server is enough to work with. */
    private List<Check> servers() {
        if (urls.isEmpty()) {
            return List.of(new Verdicts("server").warning("Not checked. Give --server or --config."));
        }
        List<Check> checks = Threads.inParallel(urls, url -> Verdicts.of("server", is -> server(is, url)));
        boolean anyReady = checks.stream().anyMatch(check -> check.result() == DoctorReport.Result.OK);
        return checks.stream()
                .map(check -> anyReady && check.result() == DoctorReport.Result.FAILED
                        ? new Verdicts(check.name()).warning(check.detail())
                        : check)
                .toList();
    }

    private Check server(Verdicts is, URI url) {
        try {
            new AgentClient(url, "none").requireReady();
            return is.ok(url + " is ready.");
        } catch (UncheckedIOException e) {
            return e.getCause() instanceof UnexpectedStatusException answer && answer.status() == 503
                    ? is.warning(url + " answers, but is not ready.")
                    : is.failed(Log.describe(e)
                            + (e.getCause() instanceof TlsFailure ? "" : ". Check --server, and that it runs."));
        }
    }
}
