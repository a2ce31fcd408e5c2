package dev.holdfast.api.json;

import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.VolumeKind;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a value of any type of the vocabulary from a seed, so that a new type is tested without being listed. */
final class RandomValues {
    private static final List<String> TEXTS = List.of("", "plain", "größe \"\\\n\0", Character.toString(0x1F4BE));

    private final SplittableRandom random;

    /** Only values that no constructor refuses. */
    private final boolean tame;

    RandomValues(long seed) {
        this(seed, false);
    }

    private RandomValues(long seed, boolean tame) {
        this.random = new SplittableRandom(seed);
        this.tame = tame;
    }

    Object next(Type generic) {
        if (generic instanceof ParameterizedType collection) {
            Type[] arguments = collection.getActualTypeArguments();
            return collection.getRawType().equals(Map.class)
                    ? Map.of(next(arguments[0]), next(arguments[1]))
                    : Stream.generate(() -> next(arguments[0]))
                            .limit(random.nextInt(tame ? 1 : 0, 3))
                            .toList();
        }
        Class<?> type = (Class<?>) generic;
        try {
            return type.isRecord() ? record(type) : simple(type);
        } catch (ReflectiveOperationException e) {
            if (!tame && e.getCause() instanceof RefusedException) {
                return new RandomValues(random.nextLong(), true).next(type);
            }
            throw new IllegalStateException("Cannot make a " + type, e);
        }
    }

    private Object record(Class<?> type) throws ReflectiveOperationException {
        if (type.getPackage().equals(Ids.class.getPackage()) && Text.class.isAssignableFrom(type)) {
            return type.getMethod("next", Ids.class).invoke(null, new Ids(random));
        } else if (type == Version.class) {
            return new Version("1." + random.nextInt(100) + ".0");
        } else if (type == Schedule.class) {
            return new Schedule(
                    (ScheduleName) next(ScheduleName.class), random.nextInt(5, 1000), random.nextInt(1, 60));
        } else if (type == TargetUrl.class) {
            return new TargetUrl("s3://bucket/" + random.nextInt(100));
        } else if (type == TargetAddress.class) {
            return new TargetAddress((TargetUrl) next(TargetUrl.class), "https://s3.example.com", "eu-west-1");
        } else if (Text.class.isAssignableFrom(type)) {
            return type.getConstructor(String.class).newInstance(Integer.toString(random.nextInt(1000)));
        }
        RecordComponent[] fields = type.getRecordComponents();
        Object[] values = Stream.of(fields)
                .map(field -> field.getAnnotatedType().isAnnotationPresent(Nullable.class) && random.nextBoolean()
                        ? null
                        : next(field.getGenericType()))
                .toArray();
        return type.getConstructor(
                        Stream.of(fields).map(RecordComponent::getType).toArray(Class<?>[]::new))
                .newInstance(values);
    }

    private Object simple(Class<?> type) {
        if (tame && type == VolumeKind.class) {
            return VolumeKind.REPLICATED;
        } else if (type.isEnum()) {
            return oneOf(List.of(type.getEnumConstants()));
        } else if (type.isSealed()) {
            return next(oneOf(List.of(type.getPermittedSubclasses())));
        }
        return switch (type.getSimpleName()) {
            case "String" -> tame ? "plain" : oneOf(TEXTS);
            case "boolean", "Boolean" -> random.nextBoolean();
            case "int", "Integer" -> tame ? 1 : random.nextInt(1, 100);
            case "long", "Long" -> tame ? random.nextLong(1L << 20, 1L << 24) : random.nextLong(Long.MAX_VALUE);
            case "Instant" -> Instant.ofEpochMilli(random.nextLong(1L << 42));
            default -> throw new IllegalArgumentException("Cannot make a " + type);
        };
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
