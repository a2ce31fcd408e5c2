/** The file systems that are mounted on the attachments of this node. */
@NullMarked
package dev.holdfast.agent.mount;

import org.jspecify.annotations.NullMarked;
