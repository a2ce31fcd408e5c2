/** The hashes by which a scrub finds damage: making them, reporting them, and storing those of snapshots. */
@NullMarked
package dev.holdfast.engine.hash;

import org.jspecify.annotations.NullMarked;
