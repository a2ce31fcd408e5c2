package dev.holdfast.agent.store;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.ReplicaId;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The node's disks, and the replicas on them. A disk may go missing or come back at any time. */
public record Disks(List<DiskDirectory> all) {
    public Disks {
        all = List.copyOf(all);
    }

    public Set<DiskId> ids() {
        return all.stream().map(DiskDirectory::id).collect(Collectors.toSet());
    }

    public List<DiskDirectory> present() {
        return all.stream().filter(DiskDirectory::isPresent).toList();
    }

    public Optional<DiskDirectory> find(DiskId id) {
        return all.stream()
                .filter(disk -> disk.id().equals(id) && disk.isPresent())
                .findFirst();
    }

    /** The entries with the replica's name. There is more than one only if someone has copied it to another disk. */
    public List<ReplicaDirectory> holding(ReplicaId replica) {
        return all.stream()
                .filter(disk -> Files.exists(disk.placeOf(replica).path()) && disk.isPresent())
                .map(disk -> disk.placeOf(replica))
                .toList();
    }

    public List<ReplicaDirectory> replicas() throws IOException {
        List<ReplicaDirectory> entries = new ArrayList<>();
        for (DiskDirectory disk : present()) {
            entries.addAll(disk.entries());
        }
        return entries;
    }
}
