/** The engine's process, which serves every attachment on a node. */
@NullMarked
package dev.holdfast.engine;

import org.jspecify.annotations.NullMarked;
