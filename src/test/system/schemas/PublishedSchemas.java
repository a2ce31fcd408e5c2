package system.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import java.util.List;

/** Validates as a consumer would: by the files in {@code docs/schemas}, with a validator that is not Holdfast's. */
public final class PublishedSchemas {
    private static final JsonSchemaFactory FACTORY = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);

    private PublishedSchemas() {}

    /** What is wrong with a whole record of the channel {@code events} or {@code state}, by the AsyncAPI document. */
    public static List<String> faultsOf(String channel, JsonNode record) {
        return faults(
                "asyncapi.json#/channels/" + channel + "/messages/"
                        + record.path("type").asText() + "/payload",
                record);
    }

    static List<String> faults(String schema, JsonNode value) {
        return FACTORY.getSchema(SchemaLocation.of(Schemas.directory().toUri() + schema)).validate(value).stream()
                .map(Object::toString)
                .toList();
    }
}
