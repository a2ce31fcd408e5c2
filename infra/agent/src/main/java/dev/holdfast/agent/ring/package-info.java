/** The ring driver, which keeps a machine's corosync and Pacemaker in step with the recorded members. */
@NullMarked
package dev.holdfast.agent.ring;

import org.jspecify.annotations.NullMarked;
