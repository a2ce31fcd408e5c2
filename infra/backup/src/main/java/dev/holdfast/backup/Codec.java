package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Compresses and seals objects in frames, and opens them again. It holds one object at a time, for one thread. */
final class Codec implements AutoCloseable {
    static final int FRAME_BYTES = 128 << 10;

    private static final byte[] MAGIC = "HFB1".getBytes(US_ASCII);
    private static final int SALT_BYTES = 16;
    private static final int HEADER_BYTES = MAGIC.length + SALT_BYTES;
    private static final int TAG_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    private static final int LAST = 1 << 31;
    private static final int LEVEL = 3;

    private final Store store;
    private final Keys keys;
    private final Mac blocks;
    private final Cipher cipher = Keys.cipher();
    private final ZstdCompressCtx compressor = new ZstdCompressCtx().setLevel(LEVEL);
    private final ZstdDecompressCtx decompressor = new ZstdDecompressCtx();
    private final byte[] compressed = new byte[FRAME_BYTES + 1024];
    private final Buffer object = new Buffer();

    Codec(Store store, Keys keys) {
        this.store = store;
        this.keys = keys;
        blocks = Keys.mac(keys.derive("block", new byte[0]));
    }

    /** The hash of the block that begins at {@code position} of its volume. */
    long hash(long position, byte[] bytes, int offset) {
        blocks.update(bytes, offset, Page.BLOCK_BYTES);
        return ByteBuffer.wrap(blocks.doFinal(
                        ByteBuffer.allocate(Long.BYTES).putLong(position).array()))
                .getLong();
    }

    Buffer seal(String name, byte[] plain) {
        return new Sealing(name).finish(plain, plain.length);
    }

    byte[] fetch(String name) throws IOException {
        Opening opening = open(name);
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        byte[] frame = new byte[FRAME_BYTES];
        while (!opening.ended()) {
            plain.write(frame, 0, opening.next(frame));
        }
        opening.requirePadding(0);
        return plain.toByteArray();
    }

    Sealing begin(String name) {
        return new Sealing(name);
    }

    Opening open(String name) throws IOException {
        if (!store.get(name, object)) {
            throw TargetException.damaged(store.url(), name, "is missing");
        }
        return new Opening(name);
    }

    @Override
    public void close() {
        compressor.close();
        decompressor.close();
    }

    private SecretKeySpec objectKey() {
        return new SecretKeySpec(
                keys.derive("object", Arrays.copyOfRange(object.array(), MAGIC.length, HEADER_BYTES)), "AES");
    }

    /** The nonce orders the frames, and the associated data binds each to its object and says whether it is the last. */
    private void prepare(int mode, SecretKeySpec key, String name, int number, int header)
            throws GeneralSecurityException {
        byte[] nonce = ByteBuffer.allocate(NONCE_BYTES)
                .putInt(NONCE_BYTES - Integer.BYTES, number)
                .array();
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
        byte[] letters = name.getBytes(US_ASCII);
        cipher.updateAAD(ByteBuffer.allocate(Integer.BYTES + letters.length)
                .putInt(header)
                .put(letters)
                .array());
    }

    final class Sealing {
        private final String name;
        private final SecretKeySpec key;
        private int frames;

        private Sealing(String name) {
            this.name = name;
            object.resize(HEADER_BYTES);
            ByteBuffer.wrap(object.array()).put(MAGIC).put(Keys.random(SALT_BYTES));
            key = objectKey();
        }

        void frame(byte[] plain, int offset, int length, boolean last) {
            int size = compressor.compressByteArray(compressed, 0, compressed.length, plain, offset, length);
            int header = (size + TAG_BYTES) | (last ? LAST : 0);
            int at = object.length();
            object.resize(at + Integer.BYTES + size + TAG_BYTES);
            ByteBuffer.wrap(object.array()).putInt(at, header);
            try {
                prepare(Cipher.ENCRYPT_MODE, key, name, frames++, header);
                cipher.doFinal(compressed, 0, size, object.array(), at + Integer.BYTES);
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }

        /** The result is valid until the codec's next object. */
        Buffer finish(byte[] plain, int length) {
            int at = 0;
            do {
                int step = Math.min(FRAME_BYTES, length - at);
                frame(plain, at, step, at + step == length);
                at += step;
            } while (at < length);
            return object;
        }
    }

    final class Opening {
        private final String name;
        private final SecretKeySpec key;
        private int at = HEADER_BYTES;
        private int frames;
        private boolean ended;

        private Opening(String name) throws TargetException {
            this.name = name;
            if (object.length() < HEADER_BYTES
                    || !Arrays.equals(MAGIC, 0, MAGIC.length, object.array(), 0, MAGIC.length)) {
                throw altered();
            }
            key = objectKey();
        }

        boolean ended() {
            return ended;
        }

        /** Returns how many bytes the frame has. */
        int next(byte[] into) throws TargetException {
            if (ended || object.length() - at < Integer.BYTES) {
                throw altered();
            }
            int header = ByteBuffer.wrap(object.array()).getInt(at);
            int size = header & ~LAST;
            at += Integer.BYTES;
            if (size < TAG_BYTES || size > Math.min(compressed.length, object.length() - at)) {
                throw altered();
            }
            try {
                prepare(Cipher.DECRYPT_MODE, key, name, frames++, header);
                int length = cipher.doFinal(object.array(), at, size, compressed, 0);
                at += size;
                ended = (header & LAST) != 0;
                return decompressor.decompressByteArray(into, 0, FRAME_BYTES, compressed, 0, length);
            } catch (GeneralSecurityException | ZstdException e) {
                throw altered();
            }
        }

        /** Where the next frame begins. */
        int position() {
            return at;
        }

        /** Nothing but so many zeroes may follow the last frame. */
        void requirePadding(int bytes) throws TargetException {
            if (!ended || object.length() != at + bytes || !Page.isZero(object.array(), at, bytes)) {
                throw altered();
            }
        }

        TargetException altered() {
            return TargetException.damaged(store.url(), name, "has been altered");
        }
    }
}
