package dev.holdfast.engine.nbd;

import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.engine.state.StateRecord;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Opens connections to replica servers, for one loop. {@code blocking} looks up names and reads keys, which no loop may wait for. */
public record Dialer(EventLoop loop, Executor blocking) {
    public static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Fails unless the exports are there, and the data has that size. */
    public Future<Connection> connect(Peer peer, Size size) {
        Promise<Connection> connection = loop.newPromise();
        Future<ReplicaChannel> data = open(peer, peer.export(), size, false);
        String stateExport = peer.stateExport();
        Future<ReplicaChannel> state =
                stateExport == null ? data : open(peer, stateExport, new Size(StateRecord.BYTES), false);
        data.addListener(first -> state.addListener(second -> {
            if (data.isSuccess() && state.isSuccess()) {
                connection.setSuccess(new ReplicaConnection(
                        peer,
                        data.getNow(),
                        stateExport == null ? null : state.getNow(),
                        () -> open(peer, peer.export(), size, true),
                        loop));
            } else {
                Stream.of(data, state)
                        .filter(Future::isSuccess)
                        .forEach(opened -> opened.getNow().close());
                connection.setFailure(data.isSuccess() ? state.cause() : data.cause());
            }
        }));
        return connection;
    }

    /** Whether the failure shows only that nothing came back. Any other is the server's, or its machine's, own answer. */
    public static boolean isSilence(Throwable failure) {
        return !(failure instanceof ProtocolException
                || failure instanceof EOFException
                || failure instanceof ConnectException);
    }

    private Future<ReplicaChannel> open(Peer peer, String export, Size size, boolean forStatus) {
        Promise<ReplicaChannel> opened = loop.newPromise();
        Future<?> timeout = loop.schedule(
                () -> opened.tryFailure(new SocketTimeoutException("No answer in time.")),
                TIMEOUT.toMillis(),
                TimeUnit.MILLISECONDS);
        opened.addListener(done -> timeout.cancel(false));
        blocking.execute(() -> {
            try {
                InetSocketAddress address = new InetSocketAddress(InetAddress.getByName(peer.host()), peer.port());
                PskClient tls = peer.keyFile() == null ? null : PskClient.withKeyIn(Path.of(peer.keyFile()));
                dial(
                        address,
                        opened,
                        reader -> new ClientHandshake(
                                        reader,
                                        export,
                                        size,
                                        forStatus,
                                        () -> opened.trySuccess(new ReplicaChannel(reader)))
                                .start(tls));
            } catch (IOException e) {
                opened.tryFailure(e);
            }
        });
        return opened;
    }

    private void dial(InetSocketAddress address, Promise<ReplicaChannel> opened, Consumer<FrameReader> handshake) {
        new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.TCP_NODELAY, true)
                .handler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        FrameReader reader = FrameReader.on(channel);
                        reader.whenEnded(opened::tryFailure);
                        opened.addListener(done -> {
                            if (!done.isSuccess()) {
                                reader.end(done.cause());
                            }
                        });
                        handshake.accept(reader);
                    }
                })
                .connect(address)
                .addListener(connected -> {
                    if (!connected.isSuccess()) {
                        opened.tryFailure(connected.cause());
                    }
                });
    }
}
