/** From a delivery to its answer: admission through the fence, queues, and retries. */
@NullMarked
package dev.holdfast.agent.order;

import org.jspecify.annotations.NullMarked;
