package dev.holdfast.api.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import java.util.List;
import org.junit.jupiter.api.Test;

final class KeyProtocolTest {
    @Test
    void aNodeTellsItsKeysOnlyOverAPrivateLink() {
        String key = "a".repeat(64);
        KeyProtocol.Report report = new KeyProtocol.Report(
                null,
                null,
                false,
                List.of(),
                List.of(new KeyProtocol.ClientKey(OperationId.next(Ids.secure()), "b".repeat(64))));
        assertThat(Json.text(new KeyProtocol.Ask("0.4.0", false, key, true, report)))
                .doesNotContain("aaaaaaaa", "bbbbbbbb");
        assertThat(Json.text(new KeyProtocol.Ask("0.4.0", true, key, true, report)))
                .contains(key, "b".repeat(64));
    }
}
