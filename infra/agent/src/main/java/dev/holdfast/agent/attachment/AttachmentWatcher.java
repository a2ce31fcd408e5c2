package dev.holdfast.agent.attachment;

import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.value.Epoch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Looks at every attachment's processes, replicas and logged errors, and says what is wrong with them now. */
public final class AttachmentWatcher {
    private final Attachments attachments;
    private final ExportProber prober = new ExportProber();
    private final HungEngineDetector hungEngines = new HungEngineDetector();
    private final Log.Once trouble = new Log.Once();

    public AttachmentWatcher(Attachments attachments) {
        this.attachments = attachments;
    }

    public List<Finding> look() {
        List<Finding> findings = new ArrayList<>();
        Set<ReplicaExport> inUse = new HashSet<>();
        for (Attachment attachment : attachments.all()) {
            if (!attachment.changing.tryLock()) {
                continue;
            }
            try {
                Optional<EngineRecord> engine = attachment.record().newest();
                if (engine.isPresent() && !attachment.isStopping()) {
                    findings.addAll(inspect(attachment, engine.get(), inUse));
                } else if (!attachment.isStopping() && attachment.observe().frontendLost()) {
                    findings.add(
                            new Finding.FrontendLost(attachment.record().volumeId(), attachment.id(), Epoch.FIRST));
                }
            } finally {
                attachment.changing.unlock();
            }
        }
        prober.probe(inUse);
        hungEngines.forgetTheDead();
        return findings;
    }

    private List<Finding> inspect(Attachment attachment, EngineRecord engine, Set<ReplicaExport> inUse) {
        Observed seen = attachment.observe();
        Map<ReplicaId, Fault> faults = new LinkedHashMap<>();
        ioErrors(attachment).stream()
                .filter(fault -> engine.hasMember(fault.replicaId()))
                .forEach(fault -> faults.put(fault.replicaId(), fault));
        inUse.addAll(engine.exports());
        if (seen.engineEpoch() != null) {
            engine.exports().stream()
                    .flatMap(export -> prober.faultOf(export).stream())
                    .forEach(fault -> faults.putIfAbsent(fault.replicaId(), fault));
        }
        VolumeId volume = attachment.record().volumeId();
        List<Finding> findings = new ArrayList<>();
        if (!faults.isEmpty()) {
            findings.add(
                    new Finding.ReplicasFailed(volume, attachment.id(), engine.epoch(), List.copyOf(faults.values())));
        }
        if (seen.frontendLost()) {
            findings.add(new Finding.FrontendLost(volume, attachment.id(), engine.epoch()));
        } else if (seen.engineEpoch() == null || hungEngines.isHung(engine, attachment.paths.engine())) {
            findings.add(new Finding.EngineLost(volume, attachment.id(), engine.epoch()));
        }
        List<ReplicaId> silent = engine.exports().stream()
                .filter(prober::isSilent)
                .map(export -> export.endpoint().replicaId())
                .toList();
        // A parked engine's addresses are from before the replica servers were restarted.
        if (!silent.isEmpty() && attachment.record().phase() != AttachmentRecord.Phase.PARKED) {
            findings.add(new Finding.ReplicasSilent(volume, attachment.id(), engine.epoch(), silent));
        }
        return findings;
    }

    private List<Fault> ioErrors(Attachment attachment) {
        try {
            return attachment.collectFaults(false);
        } catch (IOException e) {
            trouble.info("The errors of " + attachment.id() + " could not be stored: " + Log.describe(e));
            return attachment.record().faults();
        }
    }
}
