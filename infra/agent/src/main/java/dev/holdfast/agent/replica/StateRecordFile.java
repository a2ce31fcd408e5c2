package dev.holdfast.agent.replica;

import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.state.StateRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The file of a replica's state record. The agent makes it and reads it, and only engines write to it, through the replica server. */
record StateRecordFile(ReplicaDirectory directory) {

    Path path() {
        return directory.path().resolve("state.bin");
    }

    /** Empty if it is missing or damaged. */
    Optional<Drops> drops() {
        try {
            return StateRecord.parse(Files.readAllBytes(path()))
                    .map(record -> new Drops(record.version().epoch(), record.drops()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Nothing may be serving it. A new one has that epoch, by which the control plane sees that it knows nothing of earlier ones. */
    void ensure(Epoch epoch) throws IOException {
        if (drops().isEmpty()) {
            StateFile.writeBytes(path(), StateRecord.blank(epoch).toBytes());
        }
    }
}
