/** Moving a volume's bytes to and from backup targets, in processes of their own. */
@NullMarked
package dev.holdfast.agent.backup;

import org.jspecify.annotations.NullMarked;
