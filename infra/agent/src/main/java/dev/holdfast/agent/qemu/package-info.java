/** Clients for what the storage processes speak: QMP, NBD and qcow2. Every wait has a deadline. */
@NullMarked
package dev.holdfast.agent.qemu;

import org.jspecify.annotations.NullMarked;
