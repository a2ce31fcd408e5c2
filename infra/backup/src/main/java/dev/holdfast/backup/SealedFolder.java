package dev.holdfast.backup;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** The objects under one prefix of a target, each compressed and sealed as a whole. Names are relative to the prefix. */
public final class SealedFolder {
    private final Session session;
    private final String prefix;

    SealedFolder(Session session, String prefix) {
        this.session = session;
        this.prefix = prefix;
    }

    public Set<String> list() throws IOException {
        Set<String> names = new HashSet<>();
        session.store().list(prefix, entry -> names.add(entry.name().substring(prefix.length())));
        return names;
    }

    /** One that is missing or altered is {@link TargetException.Kind#DAMAGED}. */
    public byte[] read(String name) throws IOException {
        try (Codec codec = session.codec()) {
            return codec.fetch(prefix + name);
        }
    }

    public void write(String name, byte[] plain) throws IOException {
        try (Codec codec = session.codec()) {
            session.store().put(prefix + name, codec.seal(prefix + name, plain));
        }
    }

    public void delete(String name) throws IOException {
        session.store().delete(prefix + name);
    }

    public TargetException damaged(String name, String how) {
        return TargetException.damaged(session.store().url(), prefix + name, how);
    }
}
