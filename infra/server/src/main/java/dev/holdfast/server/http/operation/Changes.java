package dev.holdfast.server.http.operation;

import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.sagas.request.VolumeRequests;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.views.ViewReader;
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
public record Changes(
        Caller caller, CommandSender commands, IdempotencyKeys keys, ViewReader views, OperationReader operations) {
    private static final int CREATE_RACES = 20;

    /** {@code alongside} changes what is outside the log, and commits with the commands. */
    public record Change(Intent intent, Runnable alongside) {
        Change(Intent intent) {
            this(intent, () -> {});
        }
    }

    /** {@code request} is whatever tells this request from another: its route and its parsed body. */
    public CompletionStage<Response> submit(ChangeHeaders headers, List<?> request, Function<Views, Intent> intent) {
        return submit(headers, request, intent.andThen(Change::new), OperationState.SUCCEEDED::equals);
    }

    public CompletionStage<Response> toVolume(
            VolumeName name, ChangeHeaders headers, List<?> request, Function<VolumeRequests, Intent> intent) {
        return submit(
                headers,
                request,
                current -> intent.apply(new VolumeRequests(current, Lookups.volume(current, name), headers.ifMatch())));
    }

    public CompletionStage<Response> toCluster(
            ChangeHeaders headers, List<?> request, Function<Views, ClusterCommand> command) {
        return submit(
                headers,
                request,
                current -> Intent.toCluster(current, headers.ifMatch(), () -> command.apply(current)));
    }

    /** An operation that ends in a state that is not {@code wanted} is answered with 409. */
    public CompletionStage<Response> submit(
            ChangeHeaders headers, List<?> request, Function<Views, Change> change, Predicate<OperationState> wanted) {
        Duration wait = Parameters.wait(headers.wait);
        String note = Parameters.reason(headers.reason);
        Optional<IdempotencyKeys.Key> key =
                Optional.ofNullable(headers.idempotencyKey).map(given -> key(given, request));
        OperationId id = decide(key, note, change);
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
            Optional<IdempotencyKeys.Key> key, @Nullable String note, Function<Views, Change> change) {
        for (int attempt = 1; ; attempt++) {
            Optional<OperationId> first = key.flatMap(keys::find);
            if (first.isPresent()) {
                return first.get();
            }
            boolean claimsName = false;
            try {
                Change decided = views.read(change);
                claimsName = decided.intent() instanceof Intent.Send send
                        && send.commands().get(0) instanceof ClaimName;
                Origin origin = caller.origin();
                Supplier<OperationId> action = () -> carryOut(decided, origin, note);
                return commands.inSharedBatch(
                        () -> key.map(given -> keys.once(given, action)).orElseGet(action));
            } catch (RefusedException e) {
                // Since the views were read, a twin with the same key may have got in, or a create of that name.
                boolean lostName = claimsName && e.refusal().code() == RefusalCode.NAME_TAKEN;
                if (attempt == CREATE_RACES
                        || !(lostName || key.flatMap(keys::find).isPresent())) {
                    throw e;
                }
            }
        }
    }

    private OperationId carryOut(Change change, Origin origin, @Nullable String note) {
        if (change.intent() instanceof Intent.Send send) {
            Reply reply = commands.requireAll(send.commands(), origin, note);
            change.alongside().run();
            return ((Reply.Accepted) reply).operationId();
        }
        return ((Intent.Repeat) change.intent()).operation();
    }

    private IdempotencyKeys.Key key(String given, List<?> request) {
        if (!given.matches("[ -~]{1,255}")) {
            throw Parameters.invalid("Idempotency-Key", given, "Use 1 to 255 printable ASCII characters.");
        }
        return new IdempotencyKeys.Key(caller.origin().actor(), given, IdempotencyKeys.fingerprint(request));
    }
}
