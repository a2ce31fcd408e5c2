package dev.holdfast.api.client;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.file.TextFiles;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The servers of one cluster, and the one in use. Clients that share an instance move together. */
public final class Servers {
    public static final int MAX = 16;
    private static final int HIGHEST_PORT = 65_535;

    private final List<URI> urls;
    private final List<ServerState> states;
    private final AtomicInteger inUse = new AtomicInteger();

    private Servers(List<URI> urls) {
        this.urls = urls;
        this.states = urls.stream()
                .map(url -> new ServerState(url.toString().replaceAll("/+$", "")))
                .toList();
    }

    public static Servers of(URI url) {
        return new Servers(List.of(url));
    }

    /** One URL, or several separated by commas, in the order in which they are tried. */
    public static Servers parse(String text) {
        List<URI> urls = Stream.of(TextFiles.withoutMark(text).split(",", -1))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .map(Servers::url)
                .distinct()
                .toList();
        if (urls.isEmpty()) {
            throw invalid(text);
        } else if (urls.size() > MAX) {
            throw RefusalCode.INVALID_VALUE.exception(urls.size() + " servers are named.", "Name at most " + MAX + ".");
        }
        return new Servers(urls);
    }

    public List<URI> urls() {
        return urls;
    }

    /** In the form that {@link #parse} reads. */
    @Override
    public String toString() {
        return urls.stream().map(URI::toString).collect(Collectors.joining(","));
    }

    ServerState inUse() {
        return states.get(inUse.get());
    }

    /** Moves on to the next, unless another call has already done so. */
    void leave(ServerState server) {
        int index = states.indexOf(server);
        inUse.compareAndSet(index, (index + 1) % states.size());
    }

    private static URI url(String text) {
        try {
            URI url = new URI(text.replaceFirst("/+$", ""));
            if (!String.valueOf(url.getScheme()).matches("(?i)https?")
                    || url.getHost() == null
                    || url.getPort() > HIGHEST_PORT
                    || url.getQuery() != null
                    || url.getFragment() != null) {
                throw invalid(text);
            }
            return url;
        } catch (URISyntaxException e) {
            throw invalid(text);
        }
    }

    private static RefusedException invalid(String text) {
        return RefusalCode.INVALID_VALUE.exception(
                Refusal.quote(text) + " is not a server's URL.",
                "Write it like http://127.0.0.1:7480, with commas between several.");
    }
}
