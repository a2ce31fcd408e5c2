/** The hashes by which nodes and clients compare a volume's content. */
@NullMarked
package dev.holdfast.host.hash;

import org.jspecify.annotations.NullMarked;
