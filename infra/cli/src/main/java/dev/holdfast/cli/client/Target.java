package dev.holdfast.cli.client;

import java.net.URI;

/**
 * A server and the token for it.
 *
 * @param supervised whether a running {@code holdfast up} will restart the server if it is away
 */
record Target(URI url, String token, boolean supervised) {
    @Override
    public String toString() {
        return url.toString();
    }
}
