package dev.holdfast.agent.attachment;

import dev.holdfast.agent.fence.EngineFindings;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Looks at every attachment's processes and at what the engine says of it, and says what is wrong now. */
public final class AttachmentWatcher {
    private static final Duration LOOK_PAUSE = Duration.ofMillis(250);

    /** Each replacement of an engine of 0.3.0 holds its volume's I/O, and many at once would each take longer. */
    private static final Duration REPLACEMENT_PAUSE = Duration.ofMillis(300);

    private final Attachments attachments;
    private final Supplier<Set<ReplicaId>> stuckExports;
    private final HungFrontendDetector hungFrontends = new HungFrontendDetector();
    private final Semaphore news = new Semaphore(0);
    private final Set<AttachmentId> outdated = new HashSet<>();
    private final Log.Once trouble = new Log.Once();
    private Deadline nextReplacement = Deadline.in(Duration.ZERO);

    /** {@code stuckExports} has this node's replicas that it keeps failing to export. */
    public AttachmentWatcher(Attachments attachments, Supplier<Set<ReplicaId>> stuckExports) {
        this.attachments = attachments;
        this.stuckExports = stuckExports;
    }

    /** Cuts short the wait of the next look. */
    public void wake() {
        news.release();
    }

    /** Waits a moment first. */
    public List<Finding> look() throws InterruptedIOException {
        try {
            if (news.tryAcquire(LOOK_PAUSE.toMillis(), TimeUnit.MILLISECONDS)) {
                news.drainPermits();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
        List<Finding> findings = new ArrayList<>();
        List<Attachment> all = attachments.all();
        for (Attachment attachment : all) {
            if (attachment.changing.tryLock()) {
                try {
                    findings.addAll(attachment.isStopping() ? List.of() : inspect(attachment));
                } finally {
                    attachment.changing.unlock();
                }
            }
        }
        hungFrontends.forgetAllBut(all.stream().map(Attachment::id).collect(Collectors.toSet()));
        return findings;
    }

    private List<Finding> inspect(Attachment attachment) {
        Observed seen = attachment.observe();
        Optional<Reply.Status> status = attachment.status();
        storeDamage(attachment, status);
        AttachmentRecord record = attachment.record();
        EngineRecord epoch = record.newest().orElse(null);
        boolean serving = record.phase() == AttachmentRecord.Phase.SERVING;
        if (seen.frontendLost()
                || (serving
                        && hungFrontends.isHung(
                                attachment, status.filter(Reply.Status::idle).isPresent()))) {
            return List.of(new Finding.FrontendLost(
                    record.volumeId(), attachment.id(), epoch == null ? Epoch.FIRST : epoch.epoch()));
        } else if (epoch == null) {
            return List.of();
        }
        EngineFindings about = new EngineFindings(
                record.volumeId(), attachment.id(), epoch.epoch(), epoch.memberIds(), record.faults());
        List<Finding> findings = new ArrayList<>();
        if (seen.engineEpoch() == null) {
            findings.addAll(about.ofDeadEngine(serving && attachment.hasBeenHeld(attachments.holdIo())));
        } else if (status.isPresent()) {
            boolean held = !status.get().health().isSound();
            findings.addAll(
                    about.ofRunningEngine(status.get().health(), held && attachment.hasBeenHeld(attachments.holdIo())));
            attachments
                    .policyOf(attachment)
                    .flatMap(policy -> about.ofHold(
                            status.get().health(),
                            held && attachment.hasBeenHeld(EngineFindings.BRIEF_HOLD),
                            policy.held()))
                    .ifPresent(findings::add);
            if (!held) {
                attachment.endHold();
            }
        } else if (attachment.engine().isEmpty() && isDueForReplacement(attachment.id())) {
            findings.add(about.lost(Finding.EngineLost.Cause.OUTDATED));
        }
        List<ReplicaId> stuck =
                epoch.memberIds().stream().filter(stuckExports.get()::contains).toList();
        if (!stuck.isEmpty()) {
            findings.add(about.silent(stuck, true));
        }
        return findings;
    }

    private boolean isDueForReplacement(AttachmentId attachment) {
        if (nextReplacement.passed() && outdated.add(attachment)) {
            nextReplacement = Deadline.in(REPLACEMENT_PAUSE);
        }
        return outdated.contains(attachment);
    }

    private void storeDamage(Attachment attachment, Optional<Reply.Status> status) {
        try {
            if (status.isPresent()) {
                attachment.note(status.get().health().damage());
            }
        } catch (IOException e) {
            trouble.info("The errors of " + attachment.id() + " could not be stored: " + Log.describe(e));
        }
    }
}
