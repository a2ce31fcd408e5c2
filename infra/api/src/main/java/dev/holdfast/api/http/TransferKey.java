package dev.holdfast.api.http;

/** The key that opens a transfer, in hexadecimal, and the name that goes with it in TLS-PSK. */
public record TransferKey(String username, String key) {
    @Override
    public String toString() {
        return "TransferKey[" + username + "]";
    }
}
