package dev.holdfast.cli.client;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Output;
import dev.holdfast.cli.text.Table;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a command takes that lists or shows something, and can go on showing it as it changes. */
public final class ReadOptions {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    /** A watch on a long list takes at most a fifth of one server thread. */
    private static final int REST_PER_WORK = 4;

    private static final Duration LONGEST_REST = Duration.ofSeconds(5);

    @Mixin
    ClientOptions client = new ClientOptions();

    @Option(
            names = {"-w", "--watch"},
            description = "Then print each change, until Ctrl-C.")
    boolean watch;

    public ClientOptions client() {
        return client;
    }

    public boolean watches() {
        return watch;
    }

    /** The table has a row of column names, and then one row for each item. */
    public <T> void list(Context context, Function<HoldfastClient, List<T>> read, Function<List<T>, Table> table) {
        Connection connection = client.connect(context);
        if (watch) {
            ListWatch<T> changes = new ListWatch<>(context.terminal(), client.output(), table);
            repeat(context, () -> {
                changes.show(connection.call(read));
                return true;
            });
        } else {
            client.output().showAll(context.terminal(), connection.call(read), table);
        }
    }

    public <T> void get(Context context, Function<HoldfastClient, T> read, Function<T, List<String>> describe) {
        get(context, read, describe, value -> false);
    }

    /** A watch ends once the thing is {@code settled}, and can change no more. */
    public <T> void get(
            Context context,
            Function<HoldfastClient, T> read,
            Function<T, List<String>> describe,
            Predicate<T> settled) {
        Connection connection = client.connect(context);
        Output output = client.output();
        if (!watch) {
            T value = connection.call(read);
            output.show(context.terminal(), value, () -> describe.apply(value));
            return;
        }
        AtomicReference<Object> shown = new AtomicReference<>("");
        repeat(context, () -> {
            T value = connection.call(read);
            Object face = output.isTable() ? describe.apply(value) : value;
            if (!face.equals(shown.getAndSet(face))) {
                output.stream(
                        context.terminal(),
                        value,
                        () -> Stream.concat(describe.apply(value).stream(), Stream.of(""))
                                .toList());
            }
            return !settled.test(value);
        });
    }

    private static void repeat(Context context, BooleanSupplier look) {
        long began = System.nanoTime();
        boolean first = true;
        while (look.getAsBoolean()) {
            // The first look also loads classes, and one that waited out an absent server did no work.
            Duration rest = Duration.ofNanos(first ? 0 : (System.nanoTime() - began) * REST_PER_WORK);
            context.stop().pause(Collections.min(List.of(Collections.max(List.of(rest, INTERVAL)), LONGEST_REST)));
            first = false;
            began = System.nanoTime();
        }
    }
}
