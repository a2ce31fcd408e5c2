/** What keeps one volume from taking more than its share: of buffers, and of requests and bytes a second. */
@NullMarked
package dev.holdfast.engine.flow;

import org.jspecify.annotations.NullMarked;
