/** The vocabulary that every other module speaks. It depends on no framework. */
@NullMarked
package dev.holdfast.commands;

import org.jspecify.annotations.NullMarked;
