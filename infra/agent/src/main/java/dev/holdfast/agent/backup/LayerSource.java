package dev.holdfast.agent.backup;

import dev.holdfast.backup.BackupSource;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.engine.scan.Content;
import dev.holdfast.engine.scan.SnapshotFiles;
import dev.holdfast.host.hash.ChunkDigest;
import dev.holdfast.host.hash.ChunkHasher;
import java.io.IOException;
import java.util.Arrays;

/** A snapshot's files as the source of a backup. It digests the very bytes that it hands over, in the way that the replicas' check did. */
final class LayerSource implements BackupSource {
    private static final byte[] ZEROES = new byte[CHUNK_BYTES];

    private final SnapshotFiles files;
    private final int chunks;
    private final String expected;
    private final ChunkHasher hasher = new ChunkHasher();
    private final ChunkDigest digest = new ChunkDigest();
    private final byte[] before = new byte[CHUNK_BYTES];

    /** The snapshot no longer reads as it did in the check. */
    static final class DiffersException extends IOException {
        private static final long serialVersionUID = 1L;

        DiffersException() {
            super("What was read differs from the snapshot as it was checked.");
        }
    }

    LayerSource(SnapshotFiles files, ContentDigest expected) {
        this.files = files;
        this.chunks = (int) ((expected.sizeBytes().bytes() + CHUNK_BYTES - 1) / CHUNK_BYTES);
        this.expected = expected.value();
    }

    @Override
    public boolean mayDiffer(int chunk) {
        return files.isWritten(chunk);
    }

    @Override
    public int nextData(int chunk) {
        int next = files.nextWritten(chunk, chunks);
        return next < chunks ? next : Integer.MAX_VALUE;
    }

    @Override
    public boolean read(int chunk, byte[] into) throws IOException {
        Content content = files.read(chunk, into);
        if (content == Content.UNREADABLE) {
            throw new IOException("The snapshot cannot be read at byte " + (long) chunk * CHUNK_BYTES + ".");
        }
        byte[] after = content == Content.DATA ? into : ZEROES;
        Content old = files.readBase(chunk, before);
        if (old == Content.UNREADABLE || !Arrays.equals(after, old == Content.DATA ? before : ZEROES)) {
            digest.addChanged(chunk, hasher.hash(after));
        }
        return content == Content.DATA;
    }

    @Override
    public void reread(int chunk, byte[] into) {
        if (files.read(chunk, into) != Content.DATA) {
            Arrays.fill(into, (byte) 0);
        }
    }

    @Override
    public void confirm() throws DiffersException {
        if (!digest.matches(expected)) {
            throw new DiffersException();
        }
    }
}
