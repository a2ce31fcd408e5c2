package dev.holdfast.commands.order;

import dev.holdfast.commands.value.Epoch;
import java.util.List;

/** The replicas that the engine of an epoch has gone on without by itself, as a state record or that engine has them. */
public record Drops(Epoch epoch, List<Fault> faults) {}
