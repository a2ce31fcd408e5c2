package dev.holdfast.kubernetes.watch;

/** The content of a Kubernetes Event. */
record Notice(boolean warning, String reason, String message) {
    static Notice normal(String reason, String message) {
        return new Notice(false, reason, message);
    }

    static Notice warning(String reason, String message) {
        return new Notice(true, reason, message);
    }
}
