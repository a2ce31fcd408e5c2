package dev.holdfast.engine.scan;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A snapshot's layers, read a chunk at a time and past the replica server. The layers up to {@code base} hold an older snapshot. */
public final class SnapshotFiles implements Closeable {
    /** In place of a base's index. */
    public static final int NO_BASE = -1;

    private final List<LayerFile> layers = new ArrayList<>();
    private final int base;

    /** @param paths oldest first */
    public SnapshotFiles(List<String> paths, int base) throws IOException {
        this.base = base;
        for (String path : paths) {
            layers.add(new LayerFile(Path.of(path)));
        }
    }

    /** Whether anything was written there after the base. */
    public boolean isWritten(int chunk) {
        return above().stream().anyMatch(layer -> layer.has(chunk));
    }

    /** The first written chunk from that one on, or {@code end}. */
    public int nextWritten(int from, int end) {
        for (int chunk = from; chunk < end; ) {
            int here = chunk;
            if (above().stream().allMatch(layer -> layer.isEmptyAround(here))) {
                chunk = (chunk / LayerFile.TABLE_CHUNKS + 1) * LayerFile.TABLE_CHUNKS;
            } else if (isWritten(chunk)) {
                return chunk;
            } else {
                chunk++;
            }
        }
        return end;
    }

    public Content read(int chunk, byte[] into) {
        return read(layers.size() - 1, chunk, into);
    }

    public Content readBase(int chunk, byte[] into) {
        return read(base, chunk, into);
    }

    private Content read(int top, int chunk, byte[] into) {
        for (int index = top; index >= 0; index--) {
            if (layers.get(index).has(chunk)) {
                return layers.get(index).read(chunk, into);
            }
        }
        return Content.ZEROES;
    }

    private List<LayerFile> above() {
        return layers.subList(base + 1, layers.size());
    }

    @Override
    public void close() throws IOException {
        for (LayerFile layer : layers) {
            layer.close();
        }
    }
}
