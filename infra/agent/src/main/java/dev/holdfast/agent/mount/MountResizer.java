package dev.holdfast.agent.mount;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.FrontendSocket;
import dev.holdfast.host.mount.GrowthRequest;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Grows what {@code volume mount} has mounted on this node's attachments. It goes by each volume's size and not by orders, so it
 * also makes up for an expansion that an earlier agent did not finish. Each growth has its own thread, since I/O may be held.
 */
public final class MountResizer {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(10);

    private final Supplier<Map<AttachmentId, Path>> sockets;
    private final Map<AttachmentId, Growth> growths = new ConcurrentHashMap<>();

    /** {@code sockets} gives each attachment's socket for clients. */
    public MountResizer(Supplier<Map<AttachmentId, Path>> sockets) {
        this.sockets = sockets;
    }

    /** Starts the growths that are due, and waits for none. */
    public void look() {
        Map<AttachmentId, Path> present = sockets.get();
        growths.keySet().retainAll(present.keySet());
        present.forEach((attachment, socket) -> {
            GrowthRequest request = new GrowthRequest(socket);
            if (request.exists()) {
                FrontendSocket.volumeSize(socket)
                        .ifPresent(growths.computeIfAbsent(attachment, id -> new Growth(id, request))::startIfDue);
            }
        });
    }

    public List<Inventory.Stranger> failures() {
        return growths.values().stream()
                .flatMap(growth -> growth.obstacle.stream())
                .map(obstacle -> new Inventory.Stranger(
                        Inventory.Stranger.Kind.RESIZE_FAILURE, obstacle.point().toString(), obstacle.detail()))
                .sorted(Comparator.comparing(Inventory.Stranger::path))
                .toList();
    }

    private static final class Growth {
        private final AttachmentId attachment;
        private final GrowthRequest request;
        private final Log.Once trouble = new Log.Once();
        private CompletableFuture<Void> attempt = CompletableFuture.completedFuture(null);
        private Size attempted = Size.ZERO;
        private volatile Deadline retry = Deadline.in(Duration.ZERO);
        private volatile Optional<GrowthRequest.Obstacle> obstacle = Optional.empty();

        Growth(AttachmentId attachment, GrowthRequest request) {
            this.attachment = attachment;
            this.request = request;
        }

        void startIfDue(Size size) {
            if (attempt.isDone() && (size.exceeds(attempted) || (obstacle.isPresent() && retry.passed()))) {
                attempted = size;
                attempt = CompletableFuture.runAsync(this::grow, Threads.spare());
            }
        }

        private void grow() {
            try {
                obstacle = request.fulfil(attachment);
            } catch (IOException | RuntimeException e) {
                obstacle = Optional.of(new GrowthRequest.Obstacle(
                        request.socket(), "What is mounted on " + attachment + " has not grown: " + Log.describe(e)));
            }
            obstacle.ifPresentOrElse(found -> trouble.info(found.detail()), trouble::passed);
            retry = Deadline.in(RETRY_PAUSE);
        }
    }
}
