package dev.holdfast.commands.cluster;

/** Where the cluster is in its life. */
public enum InstallationState {
    ACTIVE,
    UNINSTALLING,
    UNINSTALLED
}
