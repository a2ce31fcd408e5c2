package dev.holdfast.agent.zfs;

import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** A pool, or a dataset in one, that is a disk of this node. It is there only while it bears that disk's stamp. */
record Pool(String name, DiskDirectory.Stamp stamp, Size capacity) {
    /** Ends the name of the dataset in which a clone is received. */
    static final String DRAFT = ".draft";

    DiskId id() {
        return stamp.diskId();
    }

    String placeOf(VolumeId volume) {
        return name + "/" + volume;
    }

    /** One property, so that it is never there in part. */
    static String spell(DiskDirectory.Stamp stamp) {
        return stamp.clusterId() + "/" + stamp.nodeId() + "/" + stamp.diskId();
    }

    /** Its own dataset and then those right under it, or nothing if it is missing. */
    List<Dataset> look() throws IOException {
        List<Dataset> family = Zfs.family(name).stream()
                .filter(dataset -> !dataset.isSnapshot())
                .sorted(Comparator.comparing(Dataset::name))
                .toList();
        return !family.isEmpty() && family.get(0).text(Dataset.DISK).equals(spell(stamp)) ? family : List.of();
    }
}
