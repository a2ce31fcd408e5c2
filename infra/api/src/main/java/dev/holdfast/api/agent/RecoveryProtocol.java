package dev.holdfast.api.agent;

import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.value.TokenFingerprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How nodes get the records that a recovery needs, and give them back. The rules are those of {@link AgentProtocol}. */
public final class RecoveryProtocol {
    /** {@link Ask} to {@link Notes}, every few seconds. It is answered even while a recovery is pending. */
    public static final String NOTES = "/agent/v1/notes";

    /** {@link Survey} to 204. */
    public static final String SURVEY = "/agent/v1/survey";

    /** {@link Return} to 204, with a join token, when the server has lost the node's credential. */
    public static final String RETURN = "/agent/v1/return";

    private RecoveryProtocol() {}

    /**
     * {@code generation} and {@code position} are those of the last answer, or 0.
     *
     * @param revokedTokens those of the node's record, sent with the position 0, when the server may be on a restored database
     */
    public record Ask(
            AgentProtocol.@Nullable LogMark lastActedOn,
            int generation,
            long position,
            @Nullable List<TokenFingerprint> revokedTokens) {
        public Ask(AgentProtocol.@Nullable LogMark lastActedOn, int generation, long position) {
            this(lastActedOn, generation, position, null);
        }
    }

    /**
     * What has changed since the last answer.
     *
     * @param roster the cluster's record, if it may have changed
     * @param halted a recovery is pending for this node, so it is to drop its orders
     * @param surveyRound if it differs from the last one, a survey is wanted
     * @param resumeFrom takes the place of {@code lastActedOn}, which a recovery has adopted
     */
    public record Notes(
            int generation,
            long position,
            @Nullable ClusterRecoveryRecord roster,
            List<VolumeRecoveryRecord> volumes,
            boolean halted,
            @Nullable String surveyRound,
            AgentProtocol.@Nullable LogMark resumeFrom) {}

    /** One part of what a node records: {@code volumes} follow the first {@code offset} of {@code total}. */
    public record Survey(
            String round,
            AgentProtocol.Hello hello,
            AgentProtocol.@Nullable LogMark lastActedOn,
            @Nullable ClusterRecoveryRecord roster,
            int offset,
            int total,
            List<Holding> volumes) {}

    public record Return(ClusterId clusterId, AgentProtocol.Join identity) {}
}
