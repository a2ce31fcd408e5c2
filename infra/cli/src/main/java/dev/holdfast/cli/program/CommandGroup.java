package dev.holdfast.cli.program;

import java.util.List;

/** A command with subcommands that have subcommands of their own, which a method cannot have. */
public interface CommandGroup {
    List<Object> subgroups();
}
