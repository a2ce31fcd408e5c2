/** What the programs share about the machine that they run on: mounts, processes, settings files and TLS. */
@NullMarked
package dev.holdfast.host;

import org.jspecify.annotations.NullMarked;
