package dev.holdfast.agent.attachment;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.commands.order.FailureCode;
import java.io.IOException;
import java.util.Map;

/** Whether anything has been written through an engine: a dirty bitmap, added before the frontend can reach it. */
final class DirtyBitmap {
    private static final String NAME = "written";
    private static final long GRANULARITY_BYTES = 1L << 30;

    private DirtyBitmap() {}

    /** A repeat leaves the first one as it is. */
    static void add(Qmp qmp) throws IOException {
        qmp.attempt(
                "block-dirty-bitmap-add",
                Map.of("node", BlockGraph.TOP, "name", NAME, "granularity", GRANULARITY_BYTES));
    }

    /** An engine without the bitmap counts as written. */
    static void requireUnwritten(Qmp qmp) throws IOException, OrderFailedException {
        for (JsonNode node : qmp.call("query-named-block-nodes", Map.of("flat", true))) {
            for (JsonNode bitmap : node.path("dirty-bitmaps")) {
                if (bitmap.path("name").asText().equals(NAME)
                        && bitmap.path("count").asLong(1) == 0) {
                    return;
                }
            }
        }
        throw new OrderFailedException(FailureCode.WRITTEN, "The volume has been written since the replica failed.");
    }
}
