package dev.holdfast.server.http.filter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RefusedRequestsTest {
    @ParameterizedTest
    @CsvSource({
        "DELETE, /v1/volumes/db, true",
        "DELETE, /v1/nodes/node-1, true",
        "POST, /v1/volumes/db/salvage, true",
        "POST, /v1/uninstall, true",
        "POST, /v1/uninstall/confirmations, true",
        "POST, /v1/nodes/node-1/replace, true",
        "POST, /v1/upgrades/op-1/rollback, true",
        "POST, /v1/cluster/ring/recover, true",
        "POST, /v1/recover/, true",
        "POST, /v1/volumes/recover/attach, false",
        "GET, /v1/recover, false",
        "PUT, /v1/volumes/salvage, false",
        "DELETE, /agent/v1/orders, false"
    })
    void whatIsDestructiveFollowsFromMethodAndPath(String method, String path, boolean destructive) {
        assertThat(RefusedRequests.isDestructive(method, path)).isEqualTo(destructive);
    }
}
