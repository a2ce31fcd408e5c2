package dev.holdfast.backup.controlplane;

import dev.holdfast.api.json.Json;
import dev.holdfast.backup.SealedFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Lists the segments of one whole log, in order. It is written after them. */
record Head(Instant storedAt, List<Segment> segments) {
    static Head read(SealedFolder folder, HeadName name) throws IOException {
        return Json.read(folder.read(name.toString()), Head.class);
    }
}
