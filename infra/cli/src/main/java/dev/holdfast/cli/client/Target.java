package dev.holdfast.cli.client;

import dev.holdfast.api.client.Servers;
import dev.holdfast.cli.local.DataDirectory;
import org.jspecify.annotations.Nullable;

/**
 * A server and the token for it.
 *
 * @param local the directory of the running {@code holdfast up} that it belongs to, which restarts it if it is away
 */
record Target(Servers url, String token, @Nullable DataDirectory local) {
    @Override
    public String toString() {
        return url.toString();
    }
}
