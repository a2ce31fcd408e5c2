package dev.holdfast.kubernetes;

import csi.v1.ControllerGrpc;
import csi.v1.CreateVolumeRequest;
import csi.v1.VolumeCapability;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeRequest;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The benchmark's client. It makes 100 volumes at once, through CSI and through REST by turns, and prints each time. */
public final class ClaimRace {
    private static final int CLAIMS = 100;
    private static final int WARM_UPS = 2;

    private static final Size SIZE = Size.mebibytes(64);
    private static final ChangeOptions WAIT = ChangeOptions.waiting(Duration.ofMinutes(5));

    private final ExecutorService callers = Executors.newFixedThreadPool(CLAIMS);
    private final HoldfastClient rest =
            new HoldfastClient(URI.create(System.getenv("HOLDFAST_URL")), System.getenv("HOLDFAST_TOKEN"));
    private final ManagedChannel channel;

    private ClaimRace(String socket) {
        channel = NettyChannelBuilder.forAddress(new DomainSocketAddress(socket))
                .channelType(EpollDomainSocketChannel.class)
                .eventLoopGroup(new EpollEventLoopGroup(1))
                .overrideAuthority("localhost")
                .usePlaintext()
                .build();
    }

    public static void main(String... arguments) {
        int status = 1;
        try {
            ClaimRace race = new ClaimRace(arguments[0]);
            int rounds = Integer.parseInt(arguments[1]);
            for (int round = -Math.min(WARM_UPS, rounds - 1); round < rounds; round++) {
                for (String way : round % 2 == 0 ? List.of("csi", "rest") : List.of("rest", "csi")) {
                    System.out.println(
                            (round < 0 ? "warm-up " : "") + way + " " + race.run(way, way + (round + WARM_UPS) + "-"));
                }
            }
            status = 0;
        } catch (RuntimeException e) {
            System.out.println(e);
        } finally {
            System.exit(status);
        }
    }

    private Duration run(String way, String prefix) {
        long start = System.nanoTime();
        atOnce(way.equals("csi") ? number -> claim(prefix + number) : number -> create(prefix + number));
        Duration took = Duration.ofNanos(System.nanoTime() - start);
        long ready = rest.volumes().stream()
                .filter(volume -> volume.name().value().startsWith(prefix) && volume.health() == Health.HEALTHY)
                .count();
        if (ready != CLAIMS) {
            throw new IllegalStateException("Only " + ready + " volumes are healthy.");
        }
        atOnce(number -> rest.deleteVolume(new VolumeName(prefix + number), WAIT));
        return took;
    }

    private void claim(String name) {
        CreateVolumeRequest.Builder request = CreateVolumeRequest.newBuilder().setName(name);
        request.getCapacityRangeBuilder().setRequiredBytes(SIZE.bytes());
        VolumeCapability.Builder capability =
                request.addVolumeCapabilitiesBuilder().setMount(VolumeCapability.MountVolume.getDefaultInstance());
        capability.getAccessModeBuilder().setMode(VolumeCapability.AccessMode.Mode.SINGLE_NODE_WRITER);
        if (!ControllerGrpc.newBlockingStub(channel)
                .withWaitForReady()
                .createVolume(request.build())
                .hasVolume()) {
            throw new IllegalStateException(name + " was not created.");
        }
    }

    private void create(String name) {
        rest.createVolume(new VolumeName(name), new VolumeRequest(SIZE, null, null), WAIT);
    }

    private void atOnce(IntConsumer call) {
        IntStream.range(0, CLAIMS)
                .mapToObj(number -> CompletableFuture.runAsync(() -> call.accept(number), callers))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
