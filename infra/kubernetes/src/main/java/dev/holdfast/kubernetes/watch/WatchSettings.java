package dev.holdfast.kubernetes.watch;

import java.time.Duration;
import java.util.List;

/** {@code removeAfter} is how long a Node has to stay deleted before its member is removed. */
public record WatchSettings(String namespace, String guardImage, List<String> pullSecrets, Duration removeAfter) {}
