package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.backup.BackupWorkers;
import dev.holdfast.agent.backup.Task;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.order.Order;
import dev.holdfast.engine.scan.SnapshotFiles;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Turns the orders to back a replica up, or to fill one from a backup, into tasks for a worker. */
record BackupOrders(Admission admission, Replicas replicas, LayerMerger merger, BackupWorkers workers) {
    Step upload(Delivery delivery, Order.UploadBackup order) throws IOException, OrderFailedException {
        Observed seen = replicas.observe(order.replicaId());
        admission.admit(delivery, seen);
        LayerChain chain = merger.stop(replicas.sound(requireNonNull(seen.stamp())));
        int top = chain.requireIndexOf(order.snapshotId());
        BackupBase base = order.base();
        Replicas.requireWhole(chain, top);
        return workers.background(
                delivery,
                new Task.Upload(
                        delivery.clusterId(),
                        order,
                        names(chain.files(top)),
                        base == null ? SnapshotFiles.NO_BASE : chain.requireIndexOf(base.snapshotId())));
    }

    void restore(Delivery delivery, Order.RestoreReplica order, Path layer, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        Qcow2.create(layer, order.shape().sizeBytes());
        workers.run(
                delivery,
                new Task.Restore(
                        order.backup(),
                        layer.toString(),
                        Qcow2.image(Qcow2.optionsForFilling(layer)),
                        true,
                        null,
                        order.replicaId().value()),
                wanted);
        DurableFile.sync(layer);
    }

    /** {@code top} is an empty layer that is to lie on those {@code below}. */
    void follow(Delivery delivery, Order.PrepareRestore order, Path top, List<Path> below, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        workers.run(
                delivery,
                new Task.Restore(
                        order.backup(),
                        top.toString(),
                        imageOf(Stream.concat(below.stream(), Stream.of(top)).toList()),
                        false,
                        order.held(),
                        order.replicaId().value()),
                wanted);
        DurableFile.sync(top);
    }

    private static String imageOf(List<Path> layers) {
        return Qcow2.image(Qcow2.options(layers, true));
    }

    private static List<String> names(List<Path> files) {
        return files.stream().map(Path::toString).toList();
    }
}
