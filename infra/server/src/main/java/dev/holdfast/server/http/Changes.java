package dev.holdfast.server.http;

import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.auth.Caller;
import dev.holdfast.server.axon.Commands;
import dev.holdfast.server.view.ViewReader;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one path of every change: check the headers, honour the idempotency key, send the commands, and wait as long as was asked. */
@Singleton
final class Changes {
    private static final int CREATE_RACES = 20;

    /** What a request comes to, once the views have been consulted. */
    sealed interface Intent {
        /** Sent in one transaction. The last one's reply names the operation. */
        record Send(List<Command> commands) implements Intent {}

        /** The command, and a change outside the log that commits with it. */
        record SendWith(Command command, Runnable change) implements Intent {}

        /** It repeats a request whose target is gone, and gets that request's answer. */
        record Repeat(OperationId operation) implements Intent {}

        static Intent send(Command... commands) {
            return new Send(List.of(commands));
        }
    }

    private final Caller caller;
    private final Commands commands;
    private final IdempotencyKeys keys;
    private final ViewReader views;
    private final OperationReader operations;

    Changes(Caller caller, Commands commands, IdempotencyKeys keys, ViewReader views, OperationReader operations) {
        this.caller = caller;
        this.commands = commands;
        this.keys = keys;
        this.views = views;
        this.operations = operations;
    }

    /** {@code request} is whatever tells this request from another: its route and its parsed body. */
    CompletionStage<Response> submit(ChangeHeaders headers, List<?> request, Function<Views, Intent> intent) {
        return submit(headers, request, intent, state -> state == OperationState.SUCCEEDED);
    }

    CompletionStage<Response> submit(
            ChangeHeaders headers, List<?> request, Function<Views, Intent> intent, Predicate<OperationState> wanted) {
        Duration wait = Parameters.wait(headers.wait);
        String note = Parameters.reason(headers.reason);
        Optional<IdempotencyKeys.Key> key =
                Optional.ofNullable(headers.idempotencyKey).map(given -> key(given, request));
        OperationId id = decide(key, note, intent);
        return operations.await(id, wait).thenApply(operation -> {
            boolean ended = headers.wait != null && operation.state() != OperationState.RUNNING;
            int status = !ended ? 202 : wanted.test(operation.state()) ? 200 : 409;
            return Response.status(status)
                    .header("Location", "/v1/operations/" + id)
                    .entity(new ChangeResult(operation))
                    .build();
        });
    }

    private OperationId decide(
            Optional<IdempotencyKeys.Key> key, @Nullable String note, Function<Views, Intent> intent) {
        for (int attempt = 1; ; attempt++) {
            Optional<OperationId> first = key.flatMap(keys::find);
            if (first.isPresent()) {
                return first.get();
            }
            Intent next = null;
            try {
                Intent decided = views.read(intent);
                next = decided;
                Origin origin = caller.origin();
                Supplier<OperationId> work = () -> carryOut(decided, origin, note);
                return commands.together(
                        () -> key.map(given -> keys.once(given, work)).orElseGet(work));
            } catch (RefusedException e) {
                // A twin with the same key, or another create of the same name, may have got in since the views were
                // read.
                boolean lostName = e.refusal().code() == RefusalCode.NAME_TAKEN
                        && next instanceof Intent.Send send
                        && send.commands().get(0) instanceof ClaimName;
                if (attempt == CREATE_RACES
                        || !(lostName || key.flatMap(keys::find).isPresent())) {
                    throw e;
                }
            }
        }
    }

    private OperationId carryOut(Intent intent, Origin origin, @Nullable String note) {
        if (intent instanceof Intent.Repeat repeat) {
            return repeat.operation();
        }
        if (intent instanceof Intent.SendWith both) {
            Reply.Accepted accepted = (Reply.Accepted) commands.require(both.command(), origin, note);
            both.change().run();
            return accepted.operationId();
        }
        Reply reply = new Reply.Noted();
        for (Command command : ((Intent.Send) intent).commands()) {
            reply = commands.require(command, origin, note);
        }
        return ((Reply.Accepted) reply).operationId();
    }

    private IdempotencyKeys.Key key(String given, List<?> request) {
        if (!given.matches("[ -~]{1,255}")) {
            throw Parameters.invalid("Idempotency-Key", given, "Use 1 to 255 printable ASCII characters.");
        }
        return new IdempotencyKeys.Key(caller.origin().actor(), given, IdempotencyKeys.fingerprint(request));
    }
}
