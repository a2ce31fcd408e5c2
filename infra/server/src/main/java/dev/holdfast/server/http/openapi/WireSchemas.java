package dev.holdfast.server.http.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.audit.DigestInfo;
import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.ReplayRequest;
import dev.holdfast.api.audit.VerifyRequest;
import dev.holdfast.api.feed.RepublishRequest;
import dev.holdfast.api.feed.Republished;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.ConsolePass;
import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.ExpandRequest;
import dev.holdfast.api.http.ExportRequest;
import dev.holdfast.api.http.IoHistory;
import dev.holdfast.api.http.IssuedToken;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.api.http.MaintenancePlan;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.NodePatch;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.PreflightInfo;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.http.PromoteRequest;
import dev.holdfast.api.http.ReclaimRequest;
import dev.holdfast.api.http.ReplaceRequest;
import dev.holdfast.api.http.RingRecoveryRequest;
import dev.holdfast.api.http.RingRequest;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.api.http.SignedOut;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.http.Summary;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.TokenRequest;
import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.api.http.UninstallOffer;
import dev.holdfast.api.http.UninstallRequest;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.api.http.WhoAmI;
import dev.holdfast.api.json.Json;
import dev.holdfast.api.recovery.ExportPart;
import dev.holdfast.api.recovery.RecoverRequest;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.PastState;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * JSON Schemas of the API's records as {@link Json} spells them. The framework's own describe the Java types instead,
 * and know nothing of nullness.
 */
final class WireSchemas {
    private static final List<Class<?>> REQUESTS = List.of(
            RepublishRequest.class,
            TokenRequest.class,
            RecoverRequest.class,
            ExportPart.class,
            VolumeRequest.class,
            SourceRequest.class,
            ExpandRequest.class,
            ExportRequest.class,
            ScheduleRequest.class,
            TargetRequest.class,
            BackupRequest.class,
            PromoteRequest.class,
            AttachRequest.class,
            DetachRequest.class,
            SalvageRequest.class,
            ScrubRequest.class,
            ReplayRequest.class,
            VerifyRequest.class,
            SettingsPatch.class,
            NodePatch.class,
            ReplaceRequest.class,
            ReclaimRequest.class,
            RingRequest.class,
            RingRecoveryRequest.class,
            UpgradeRequest.class,
            UninstallRequest.class);
    private static final List<Class<?>> ANSWERS = List.of(
            Republished.class,
            RecoveryPlan.class,
            ExportPart.ExportReceived.class,
            ChangeResult.class,
            TransferInfo.class,
            TransferKey.class,
            KeysInfo.class,
            Problem.class,
            Explanation.class,
            PastState.class,
            DigestInfo.class,
            Summary.class,
            IoHistory.class,
            ConsolePass.class,
            SignedOut.class,
            JobReport.class,
            Settings.class,
            JoinToken.class,
            WhoAmI.class,
            IssuedToken.class,
            ClusterInfo.class,
            DeparturePlan.class,
            MaintenancePlan.class,
            PreflightInfo.class,
            UninstallOffer.class);
    private static final List<Class<?>> PAGED = List.of(
            VolumeInfo.class,
            NodeInfo.class,
            OperationInfo.class,
            EventInfo.class,
            UpgradeInfo.class,
            TokenInfo.class,
            ScheduleInfo.class,
            TargetInfo.class,
            BackupInfo.class,
            SnapshotInfo.class);

    private final Map<String, Schema> named = new TreeMap<>();

    private WireSchemas() {}

    /** By the names that the framework gives them in the routes. */
    static Map<String, Schema> all() {
        WireSchemas schemas = new WireSchemas();
        REQUESTS.forEach(schemas::define);
        ANSWERS.forEach(schemas::define);
        PAGED.forEach(schemas::definePage);
        return schemas.named;
    }

    private void definePage(Class<?> item) {
        named.put(
                "Page" + item.getSimpleName(),
                typed(SchemaType.OBJECT)
                        .addProperty("items", typed(SchemaType.ARRAY).items(define(item)))
                        .addProperty("next", orNull(typed(SchemaType.STRING)))
                        .required(List.of("items", "next")));
    }

    private Schema define(Class<?> record) {
        return define(record, record.getSimpleName(), REQUESTS.contains(record));
    }

    /** An answer has every field, and may gain more. A request may leave fields out, and has no others. */
    private Schema define(Class<?> record, String name, boolean request) {
        Schema schema = typed(SchemaType.OBJECT);
        for (RecordComponent field : record.getRecordComponents()) {
            Schema value = request ? inRequest(field.getGenericType()) : of(field.getGenericType());
            boolean nullable = field.getAccessor().getAnnotatedReturnType().isAnnotationPresent(Nullable.class);
            schema.addProperty(field.getName(), nullable ? orNull(value) : value);
            if (!request) {
                schema.addRequired(field.getName());
            }
        }
        if (request) {
            schema.additionalPropertiesSchema(OASFactory.createSchema().booleanSchema(false));
        }
        named.put(name, schema);
        return OASFactory.createSchema().ref(name);
    }

    /** A request may spell these more freely than an answer does. */
    private Schema inRequest(Type type) {
        if (type.equals(Size.class)) {
            return quantity();
        }
        return type.equals(Limits.class) ? define(Limits.class, "LimitsRequest", true) : of(type);
    }

    private Schema of(Type generic) {
        if (generic instanceof ParameterizedType collection) {
            Type[] arguments = collection.getActualTypeArguments();
            return collection.getRawType().equals(Map.class)
                    ? typed(SchemaType.OBJECT).additionalPropertiesSchema(of(arguments[1]))
                    : typed(SchemaType.ARRAY).items(of(arguments[0]));
        }
        Class<?> type = (Class<?>) generic;
        if (type == String.class || Text.class.isAssignableFrom(type)) {
            return typed(SchemaType.STRING);
        } else if (type == Instant.class) {
            return typed(SchemaType.STRING).format("date-time");
        } else if (type == int.class || type == Integer.class) {
            return typed(SchemaType.INTEGER).format("int32");
        } else if (type == long.class || type == Long.class || type == Size.class || type == Epoch.class) {
            return typed(SchemaType.INTEGER).format("int64");
        } else if (type == boolean.class || type == Boolean.class) {
            return typed(SchemaType.BOOLEAN);
        } else if (type.isEnum()) {
            return typed(SchemaType.STRING)
                    .enumeration(Arrays.stream(type.getEnumConstants())
                            .<Object>map(constant -> TypeNames.spell((Enum<?>) constant))
                            .toList());
        }
        return type == JsonNode.class ? typed(SchemaType.OBJECT) : define(type);
    }

    private static Schema quantity() {
        return typed(SchemaType.INTEGER).addType(SchemaType.STRING).description("Bytes, or a quantity such as 10Gi.");
    }

    private static Schema orNull(Schema schema) {
        return schema.getRef() == null && schema.getEnumeration() == null
                ? schema.addType(SchemaType.NULL)
                : OASFactory.createSchema().anyOf(List.of(schema, typed(SchemaType.NULL)));
    }

    private static Schema typed(SchemaType type) {
        return OASFactory.createSchema().addType(type);
    }
}
