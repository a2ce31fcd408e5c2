/** The command line, the local cluster and the demo. */
@NullMarked
package dev.holdfast.cli;

import org.jspecify.annotations.NullMarked;
