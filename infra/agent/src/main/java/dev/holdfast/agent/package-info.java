/** The node agent: it takes orders from the control plane, checks each against the fence, and drives the storage processes. */
@NullMarked
package dev.holdfast.agent;

import org.jspecify.annotations.NullMarked;
