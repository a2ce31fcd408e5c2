package dev.holdfast.engine.nbd;

import dev.holdfast.engine.replication.Result;
import java.net.ProtocolException;

/** NBD's numbers, under the names that its specification gives them. */
public final class Protocol {
    public static final long GREETING_MAGIC = 0x4e42444d41474943L;
    public static final long OPTION_MAGIC = 0x49484156454f5054L;
    public static final long OPTION_REPLY_MAGIC = 0x3e889045565a9L;
    public static final int REQUEST_MAGIC = 0x25609513;
    public static final int SIMPLE_REPLY_MAGIC = 0x67446698;
    public static final int STRUCTURED_REPLY_MAGIC = 0x668e33ef;

    public static final int GREETING_BYTES = 18;
    public static final int OPTION_BYTES = 16;
    public static final int OPTION_REPLY_BYTES = 20;
    public static final int REQUEST_BYTES = 28;
    public static final int SIMPLE_REPLY_BYTES = 16;
    public static final int CHUNK_BYTES = 20;

    public static final int FLAG_FIXED_NEWSTYLE = 1;
    public static final int FLAG_NO_ZEROES = 2;

    public static final int OPT_EXPORT_NAME = 1;
    public static final int OPT_ABORT = 2;
    public static final int OPT_LIST = 3;
    public static final int OPT_STARTTLS = 5;
    public static final int OPT_INFO = 6;
    public static final int OPT_GO = 7;
    public static final int OPT_STRUCTURED_REPLY = 8;
    public static final int OPT_LIST_META_CONTEXT = 9;
    public static final int OPT_SET_META_CONTEXT = 10;

    public static final int REP_ACK = 1;
    public static final int REP_SERVER = 2;
    public static final int REP_INFO = 3;
    public static final int REP_META_CONTEXT = 4;
    public static final int REP_ERR_UNSUP = 0x8000_0001;
    public static final int REP_ERR_INVALID = 0x8000_0003;
    public static final int REP_ERR_UNKNOWN = 0x8000_0006;

    public static final int INFO_EXPORT = 0;
    public static final int INFO_BLOCK_SIZE = 3;

    public static final int FLAG_HAS_FLAGS = 1;
    public static final int FLAG_SEND_FLUSH = 4;
    public static final int FLAG_SEND_FUA = 8;
    public static final int FLAG_SEND_TRIM = 32;
    public static final int FLAG_SEND_WRITE_ZEROES = 64;
    public static final int FLAG_CAN_MULTI_CONN = 256;

    public static final int CMD_READ = 0;
    public static final int CMD_WRITE = 1;
    public static final int CMD_DISC = 2;
    public static final int CMD_FLUSH = 3;
    public static final int CMD_TRIM = 4;
    public static final int CMD_WRITE_ZEROES = 6;
    public static final int CMD_BLOCK_STATUS = 7;

    public static final int REPLY_FLAG_DONE = 1;

    public static final int REPLY_TYPE_OFFSET_DATA = 1;
    public static final int REPLY_TYPE_BLOCK_STATUS = 5;
    public static final int REPLY_TYPE_ERROR = 0x8001;

    public static final int EIO = 5;
    public static final int EINVAL = 22;
    public static final int ENOSPC = 28;
    public static final int ESHUTDOWN = 108;

    public static final String BASE_ALLOCATION = "base:allocation";

    /** The largest read or write that every server is expected to take. */
    public static final int MAX_PAYLOAD_BYTES = 32 << 20;

    /** Room for the longest name of an export, and for a few contexts. */
    static final int MAX_OPTION_BYTES = 8 << 10;

    private Protocol() {}

    static int errnoOf(Result result) {
        return switch (result) {
            case OK -> 0;
            case IO_ERROR -> EIO;
            case NO_SPACE -> ENOSPC;
            case INVALID -> EINVAL;
            case CLOSED -> ESHUTDOWN;
        };
    }

    static void require(boolean holds, String otherwise) throws ProtocolException {
        if (!holds) {
            throw new ProtocolException(otherwise);
        }
    }
}
