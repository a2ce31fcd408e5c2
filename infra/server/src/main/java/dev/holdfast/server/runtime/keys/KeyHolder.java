package dev.holdfast.server.runtime.keys;

import dev.holdfast.api.agent.KeyProtocol.Ask;
import dev.holdfast.api.agent.KeyProtocol.ClientKey;
import dev.holdfast.api.agent.KeyProtocol.Report;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node last said when it asked for its keys.
 *
 * @param takesPairs false for an agent of 0.3.0
 * @param addresses as they were when the cluster last had only the shared key
 */
record KeyHolder(
        boolean privateLink,
        boolean serves,
        boolean takesPairs,
        @Nullable Stage stage,
        List<String> addresses,
        List<ClientKey> transfers) {

    static KeyHolder of(Ask ask, List<String> addresses) {
        Report report = ask.report();
        return report == null
                ? new KeyHolder(ask.privateLink(), ask.serves(), false, null, addresses, List.of())
                : new KeyHolder(ask.privateLink(), ask.serves(), true, report.stage(), addresses, report.transfers());
    }
}
