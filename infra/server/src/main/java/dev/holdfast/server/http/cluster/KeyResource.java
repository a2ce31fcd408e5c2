package dev.holdfast.server.http.cluster;

import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.runtime.keys.NbdKeys;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The keys that encrypt NBD between nodes. No route here shows one. */
@Path("/v1/cluster/keys")
public final class KeyResource {
    private final NbdKeys keys;
    private final Caller caller;

    KeyResource(NbdKeys keys, Caller caller) {
        this.keys = keys;
        this.caller = caller;
    }

    @GET
    @Operation(summary = "Read how the keys for NBD stand, and which nodes a rotation waits for")
    public KeysInfo getKeys() {
        return keys.status();
    }

    @POST
    @Path("rotate")
    @Operation(summary = "Begin to replace every key for NBD between nodes")
    public KeysInfo rotateKeys(@HeaderParam("Holdfast-Reason") @Nullable String reason) {
        keys.rotate(caller.origin().actor(), Parameters.reason(reason));
        return keys.status();
    }
}
