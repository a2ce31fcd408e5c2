package dev.holdfast.server.http.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.server.support.Secrets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class IdempotencyKeysTest {
    @Test
    void aCreateHasTheFingerprintThatIsStoredForItWhetherOrNotItSpellsOutItsDefaults() {
        String stored =
                Secrets.hash("[\"create\",\"db\",{\"size\":1048576,\"replicaCount\":3,\"labels\":{},\"nodeTags\":[]}]");
        Size size = Size.mebibytes(1);

        assertThat(fingerprint(new VolumeRequest(size, null, null))).isEqualTo(stored);
        assertThat(fingerprint(new VolumeRequest(size, 3, Map.of()).placed(VolumeKind.REPLICATED, null)))
                .isEqualTo(stored);
        assertThat(fingerprint(new VolumeRequest(size, null, null).placed(VolumeKind.LOCAL, null)))
                .isEqualTo(Secrets.hash("[\"create\",\"db\",{\"size\":1048576,\"kind\":\"local\"}]"));
    }

    @Test
    void limitsChangeAFingerprintOnlyIfThereAreAny() {
        VolumeRequest plain = new VolumeRequest(Size.mebibytes(1), null, null);

        assertThat(fingerprint(plain.limited(Limits.NONE)))
                .isEqualTo(fingerprint(plain))
                .isNotEqualTo(fingerprint(plain.limited(new Limits(10L, null))));
        assertThat(IdempotencyKeys.fingerprint(List.of(new VolumeRequest(null, 2, null))))
                .isEqualTo(Secrets.hash("[{\"replicaCount\":2}]"));
    }

    private static String fingerprint(VolumeRequest request) {
        return IdempotencyKeys.fingerprint(List.of("create", new VolumeName("db"), request.canonical()));
    }
}
