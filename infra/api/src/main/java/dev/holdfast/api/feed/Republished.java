package dev.holdfast.api.feed;

/**
 * How far a topic has been filled.
 *
 * @param sent how many events this call added
 * @param position the topic now has every event up to here
 * @param head the log's last position; the work is done when {@code position} has reached it
 */
public record Republished(String topic, int sent, long position, long head) {}
