package dev.holdfast.backup;

import dev.holdfast.commands.backup.TargetUrl;
import java.time.InstantSource;
import java.util.random.RandomGenerator;

/**
 * What an operation works with.
 *
 * @param names makes the random part of objects' names
 * @param threads how many objects are moved at a time. With none, the caller moves each itself.
 */
record Session(Store store, Keys keys, InstantSource clock, RandomGenerator names, int threads) {
    Session patient() {
        return new Session(new PatientStore(store, clock), keys, clock, names, threads);
    }

    Session withThreads(int count) {
        return new Session(store, keys, clock, names, count);
    }

    Codec codec() {
        return new Codec(store, keys);
    }

    TargetUrl url() {
        return store.url();
    }
}
