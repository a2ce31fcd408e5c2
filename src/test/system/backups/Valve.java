package system.backups;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import system.harness.Await;
import system.harness.Ports;
import system.harness.Unchecked;

/** A relay in front of an S3 server, which can stall the bulk transfers at an exact byte while small requests go on. */
final class Valve implements AutoCloseable {
    private static final int BULK_BYTES = 1 << 20;

    private final ServerSocket listener =
            Unchecked.get(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int upstream;
    private long carried;
    private long limit = Long.MAX_VALUE;
    private int stalled;

    Valve(String endpoint) {
        upstream = URI.create(endpoint).getPort();
        spawn(() -> {
            while (true) {
                Socket client = listener.accept();
                spawn(() -> relay(client));
            }
        });
    }

    String endpoint() {
        return "http://" + Ports.LOOPBACK + ":" + listener.getLocalPort();
    }

    /** In both directions together. */
    synchronized long carried() {
        return carried;
    }

    synchronized void stallAfter(Size more) {
        limit = carried + more.bytes();
    }

    synchronized void open() {
        limit = Long.MAX_VALUE;
        notifyAll();
    }

    void awaitStall() {
        Await.until("a transfer to stall", this::isStalled);
    }

    private synchronized boolean isStalled() {
        return stalled > 0;
    }

    /** Each of these ends with an exception when its socket is closed. */
    private void spawn(Callable<Void> work) {
        threads.execute(new FutureTask<>(work));
    }

    private Void relay(Socket client) throws IOException, InterruptedException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), upstream)) {
            AtomicLong onThis = new AtomicLong();
            spawn(() -> pump(server, client, onThis));
            return pump(client, server, onThis);
        }
    }

    private Void pump(Socket from, Socket to, AtomicLong onThis) throws IOException, InterruptedException {
        try (to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[64 << 10];
            for (int count = from.getInputStream().read(buffer);
                    count > 0;
                    count = from.getInputStream().read(buffer)) {
                pass(count, onThis.addAndGet(count) > BULK_BYTES);
                to.getOutputStream().write(buffer, 0, count);
            }
            return null;
        }
    }

    private synchronized void pass(int count, boolean bulk) throws InterruptedException {
        while (bulk && carried >= limit) {
            stalled++;
            wait();
            stalled--;
        }
        carried += count;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
