package dev.holdfast.projections.index;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.RequestEvent.RequestRefused;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.VolumeName;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which volume and which nodes an event is about, for searching by them. */
public final class Mentions {
    private static final String AGENT = "node:";

    /** The accessors that may lead to a node. They are found from the types, so that a new event needs no rule here. */
    private static final ClassValue<List<Method>> LEADS = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            return Stream.of(type.getRecordComponents())
                    .filter(field -> mayName(field.getType()))
                    .map(RecordComponent::getAccessor)
                    .toList();
        }
    };

    private Mentions() {}

    public static Optional<String> volume(Logged logged) {
        if (logged.event() instanceof RequestRefused refused) {
            return Optional.ofNullable(refused.volume()).map(VolumeName::value);
        }
        boolean ofVolume =
                logged.aggregateType() == AggregateType.VOLUME || logged.aggregateType() == AggregateType.VOLUME_NAME;
        return ofVolume ? Optional.ofNullable(logged.recorded().subject()) : Optional.empty();
    }

    /** Sorted: the node that it is recorded for, those that it names, and the one whose agent reported it. */
    public static Set<String> nodes(Logged logged) {
        Set<String> nodes = new TreeSet<>();
        String subject = logged.recorded().subject();
        if (subject != null
                && (logged.aggregateType() == AggregateType.NODE || logged.aggregateType() == AggregateType.CLUSTER)) {
            nodes.add(subject);
        }
        String actor = logged.recorded().origin().actor().value();
        if (actor.startsWith(AGENT)) {
            nodes.add(actor.substring(AGENT.length()));
        }
        collect(logged.event(), nodes);
        return nodes;
    }

    private static boolean mayName(Class<?> type) {
        return type == NodeName.class
                || (!Text.class.isAssignableFrom(type) && (type.isRecord() || type.isInterface()));
    }

    private static void collect(@Nullable Object value, Set<String> nodes) {
        if (value instanceof NodeName name) {
            nodes.add(name.value());
        } else if (value instanceof Collection<?> items) {
            items.forEach(item -> collect(item, nodes));
        } else if (value instanceof Record) {
            try {
                for (Method lead : LEADS.get(value.getClass())) {
                    collect(lead.invoke(value), nodes);
                }
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
