package dev.holdfast.server.http.overload;

import dev.holdfast.server.http.common.Bodies;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.impl.HttpServerRequestInternal;
import io.vertx.core.http.impl.HttpServerRequestWrapper;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.impl.RoutingContextInternal;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Moves bodies in and out without a thread or a place in a queue, so that a client that is slow or silent holds up only itself. */
@Singleton
public final class SlowClients {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int LOOKS = 10;
    private static final String BODY = "holdfast.body";
    private static final int REQUEST_TIMEOUT = 408;

    private final BufferLimit arriving = new BufferLimit(32 << 20);
    private final BufferLimit leaving = new BufferLimit(64 << 20);

    /** A request passes the router twice: to have its body read, and then as a {@link Received} one. */
    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE + 1).handler(exchange -> {
            Buffer body = Vertx.currentContext().getLocal(BODY);
            if (body == null) {
                receive(exchange, router);
            } else {
                ((RoutingContextInternal) exchange).setBody(body);
                cutOffWhenStuck(exchange);
                exchange.next();
            }
        });
    }

    /** Of a body that is too large, the route gets enough to say so, and the rest is discarded. */
    private void receive(RoutingContext exchange, Router router) {
        HttpServerRequest request = exchange.request();
        Context context = Vertx.currentContext();
        int limit = Bodies.limitAt(request.path());
        Buffer body = Buffer.buffer();
        BufferLimit.Body buffered = arriving.begin(() -> context.runOnContext(unused -> timeOut(exchange)));
        long timer = exchange.vertx().setTimer(TIMEOUT.toMillis(), unused -> buffered.drop());
        Runnable received = () -> {
            exchange.vertx().cancelTimer(timer);
            if (buffered.end() && !exchange.response().closed()) {
                context.putLocal(BODY, body);
                router.handle(new Received(request));
            }
        };
        exchange.addEndHandler(unused -> {
            exchange.vertx().cancelTimer(timer);
            buffered.end();
        });
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.headers().remove(HttpHeaders.EXPECT);
            exchange.response().writeContinue();
        }
        request.handler(part -> {
            if (buffered.grow(part.length()) && body.appendBuffer(part).length() > limit) {
                received.run();
            }
        });
        request.endHandler(unused -> received.run()).resume();
    }

    /** Ends the response, and returns without waiting for the client to take it. */
    public void send(RoutingContext exchange, byte[] answer) {
        BufferLimit.Body buffered = leaving.begin(() -> exchange.vertx().runOnContext(unused -> cutOff(exchange)));
        buffered.grow(answer.length);
        long timer = exchange.vertx().setTimer(TIMEOUT.toMillis(), unused -> buffered.drop());
        exchange.response().end(Buffer.buffer(answer)).onComplete(written -> {
            exchange.vertx().cancelTimer(timer);
            buffered.end();
        });
    }

    /** For an answer that is written bit by bit, and may go on for as long as its client keeps reading. */
    private static void cutOffWhenStuck(RoutingContext exchange) {
        HttpServerResponse response = exchange.response();
        long timer = exchange.vertx().setPeriodic(TIMEOUT.toMillis() / LOOKS, new Handler<>() {
            private long written;
            private int stuckLooks;

            @Override
            public void handle(Long unused) {
                boolean stuck = response.bytesWritten() == written && waitsForClient(exchange);
                written = response.bytesWritten();
                stuckLooks = stuck ? stuckLooks + 1 : 0;
                if (stuckLooks == LOOKS) {
                    cutOff(exchange);
                }
            }
        });
        exchange.addEndHandler(unused -> exchange.vertx().cancelTimer(timer));
    }

    /** An event stream writes one message at a time, which never fills the queue. */
    private static boolean waitsForClient(RoutingContext exchange) {
        HttpServerResponse response = exchange.response();
        Channel channel = ((ConnectionBase) exchange.request().connection()).channel();
        return response.headWritten()
                && !response.ended()
                && (response.writeQueueFull()
                        || channel.bytesBeforeUnwritable() < channel.config().getWriteBufferHighWaterMark());
    }

    private static void timeOut(RoutingContext exchange) {
        if (!exchange.response().closed()) {
            exchange.response().setStatusCode(REQUEST_TIMEOUT).end();
            cutOff(exchange);
        }
    }

    /** Vert.x's own close first waits until the client has read everything. */
    @SuppressWarnings("FutureReturnValueIgnored") // A close fails only if the connection is gone already.
    private static void cutOff(RoutingContext exchange) {
        ChannelHandlerContext channel = ((ConnectionBase) exchange.request().connection()).channelHandlerContext();
        if (exchange.request().version() == HttpVersion.HTTP_2
                && !exchange.response().ended()) {
            exchange.response().reset();
        } else {
            channel.flush().close();
        }
    }

    /** Quarkus pauses every request, which HTTP/2 refuses once it has been read. */
    private static final class Received extends HttpServerRequestWrapper {
        Received(HttpServerRequest request) {
            super((HttpServerRequestInternal) request);
        }

        @Override
        public HttpServerRequest pause() {
            return this;
        }

        @Override
        public HttpServerRequest resume() {
            return this;
        }
    }
}
