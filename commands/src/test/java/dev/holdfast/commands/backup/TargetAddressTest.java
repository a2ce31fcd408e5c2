package dev.holdfast.commands.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.refusal.RefusedException;
import java.net.URI;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TargetAddressTest {
    private static final TargetUrl BUCKET = new TargetUrl("s3://bucket");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            S3://Bucket/                  | s3://bucket
            ' s3://my.bucket//Our/./db/ ' | s3://my.bucket/Our/db
            FILE:///mnt/Backups/          | file:///mnt/Backups
            file:/mnt/a%20b               | file:///mnt/a%20b
            file://localhost/mnt          | file:///mnt
            /mnt/50% #1/                  | file:///mnt/50%25 %231
            """)
    void whatPeopleTypeIsTidied(String typed, String meant) {
        assertThat(new TargetUrl(typed).value()).isEqualTo(meant);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s3://key:hunter2@bucket/       | secretKey
            s3://key:hun/ter2@bucket/      | secretKey
            s3://bucket?secret=hunter2     | secretKey
            s3://minio:9000/bucket         | endpoint
            s3://backups@us-east-1/        | Longhorn
            https://key:hunter2@s3/bucket  | endpoint
            nfs://server:/export           | Mount
            file://mnt/backups             | three slashes
            file:///mnt/../etc             | '..'
            file:///mnt/%2e%2e/etc         | %25
            file:///mnt/%00                | %25
            file:///                       | no directory
            s3:///prefix                   | 3 to 63
            backups                        | file:///
            """)
    void aRefusalSaysWhatToDoAndRepeatsNothing(String typed, String advice) {
        assertThatThrownBy(() -> new TargetUrl(typed))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(advice)
                .hasMessageNotContaining("ter2");
    }

    @Test
    void aUrlHasALimit() {
        assertThat(new TargetUrl("s3://bucket/" + "x".repeat(500)).path()).hasSize(501);
        assertThatThrownBy(() -> new TargetUrl("s3://bucket/" + "x".repeat(501)))
                .hasMessageContaining("512");
        assertThatThrownBy(() -> new TargetUrl("s3://a@b" + "-c".repeat(50_000)))
                .hasMessageContaining("512");
    }

    @Test
    void anEndpointAndARegionAreTidiedAndAreOnlyForS3() {
        assertThat(new TargetAddress(BUCKET, " HTTPS://S3.Example.com:9000/Path/\r\n", "EU-West-1 "))
                .isEqualTo(new TargetAddress(BUCKET, "https://s3.example.com:9000/Path", "eu-west-1"));
        assertThat(new TargetAddress(BUCKET, "", " ")).isEqualTo(new TargetAddress(BUCKET, null, null));
        assertThatThrownBy(() -> new TargetAddress(new TargetUrl("/mnt"), null, "eu"))
                .hasMessageContaining("directory");
        assertThatThrownBy(() -> new TargetAddress(BUCKET, null, "evil.com/")).hasMessageContaining("region");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://key:hunter2@s3",
                "https://s3?key=hunter2",
                "s3:9000",
                "ftp://s3",
                "http://s3:65536",
                "http://[:]",
                "http://a_b"
            })
    void aBadEndpointIsRefusedUnrepeated(String typed) {
        assertThatThrownBy(() -> new TargetAddress(BUCKET, typed, null))
                .isInstanceOf(RefusedException.class)
                .hasMessageNotContaining(typed);
    }

    @Property(seed = "1", tries = 3000)
    void aUrlIsRefusedOrReadsBackUnchanged(@ForAll("starts") String start, @ForAll("rests") String rest) {
        RefusedException.orEmpty(() -> new TargetUrl(start + rest)).ifPresent(url -> {
            assertThat(new TargetUrl(url.value())).isEqualTo(url);
            assertThat(url.value()).doesNotContain("?", "/../").doesNotEndWith("/");
            assertThat(url.value())
                    .isEqualTo(url.isDirectory() ? "file://" + url.path() : "s3://" + url.bucket() + url.path());
        });
    }

    @Property(seed = "1", tries = 3000)
    void anEndpointIsRefusedOrNamesAHostAndNoUser(@ForAll("rests") String rest) {
        RefusedException.orEmpty(() -> new TargetAddress(BUCKET, "http://" + rest, null))
                .ifPresent(address -> {
                    assertThat(URI.create(address.endpoint()).getHost()).isNotEmpty();
                    assertThat(URI.create(address.endpoint())).hasNoUserInfo().hasNoQuery();
                    assertThat(new TargetAddress(BUCKET, address.endpoint(), null))
                            .isEqualTo(address);
                });
    }

    @Provide
    Arbitrary<String> starts() {
        return Arbitraries.of("", "/", "s3://", "S3://bucket/", "file:", "file:///");
    }

    @Provide
    Arbitrary<String> rests() {
        return Arbitraries.of(
                        "/",
                        "/",
                        "abc",
                        "Abc",
                        ".",
                        "..",
                        "%",
                        "%20",
                        "2",
                        "?",
                        "#",
                        "@",
                        ":",
                        " ",
                        "\n",
                        "é",
                        "-",
                        "[",
                        "]",
                        "[::1]",
                        "[1:]",
                        "10.0.0.1")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }
}
