package dev.holdfast.cli.local;

import picocli.CommandLine.Option;

/** Flags that the launcher has already acted on. They are declared so that they are accepted, and shown in the help. */
public final class LauncherFlags {
    @Option(
            names = "--no-install",
            description = "If system packages are missing, print the command that installs them, and exit.")
    boolean noInstall;
}
