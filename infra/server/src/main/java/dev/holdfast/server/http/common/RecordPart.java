package dev.holdfast.server.http.common;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A component of a record. Asking Java for them is slow, so they are looked up once for each class. */
record RecordPart(String name, boolean optional, Method accessor) {
    private static final ClassValue<List<RecordPart>> OF = new ClassValue<>() {
        @Override
        protected List<RecordPart> computeValue(Class<?> type) {
            return Stream.of(type.getRecordComponents()).map(RecordPart::of).toList();
        }
    };

    static List<RecordPart> allOf(Class<?> type) {
        return OF.get(type);
    }

    @Nullable
    Object in(Object owner) {
        try {
            return accessor.invoke(owner);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static RecordPart of(RecordComponent component) {
        component.getAccessor().setAccessible(true);
        return new RecordPart(
                component.getName(),
                component.getAnnotatedType().isAnnotationPresent(Nullable.class),
                component.getAccessor());
    }
}
