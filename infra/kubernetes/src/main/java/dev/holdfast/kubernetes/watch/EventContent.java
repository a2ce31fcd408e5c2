package dev.holdfast.kubernetes.watch;

/** The content of a Kubernetes Event. */
record EventContent(boolean warning, String reason, String message) {
    static EventContent normal(String reason, String message) {
        return new EventContent(false, reason, message);
    }

    static EventContent warning(String reason, String message) {
        return new EventContent(true, reason, message);
    }
}
