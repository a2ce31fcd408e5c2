/** The attachments on this node: their engines, frontends and gates, and the copies that run on the engines. */
@NullMarked
package dev.holdfast.agent.attachment;

import org.jspecify.annotations.NullMarked;
