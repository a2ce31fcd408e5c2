/** Orders about the node as a whole. */
@NullMarked
package dev.holdfast.agent.node;

import org.jspecify.annotations.NullMarked;
