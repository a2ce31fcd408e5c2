/** The state record that the engine keeps beside each replica's layers, and the map of writes in it. */
@NullMarked
package dev.holdfast.engine.state;

import org.jspecify.annotations.NullMarked;
