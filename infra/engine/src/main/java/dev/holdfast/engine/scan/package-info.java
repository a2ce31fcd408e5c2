/** Reads and hashes the files of a replica on this node, for a scrub. */
@NullMarked
package dev.holdfast.engine.scan;

import org.jspecify.annotations.NullMarked;
