# The agent and the node plugin start QEMU, the engine and nbdfuse inside this pod, so replacing theirs stops no I/O.
# Neither an upgrade nor an uninstall touches a running one: it is replaced only when somebody deletes it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: holdfast-storage
  labels: {{- include "holdfast.labels" "storage" | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {{- include "holdfast.labels" "storage" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "holdfast.labels" "storage" | nindent 8 }}
    spec:
      {{- /* An eviction for a taint asks no disruption budget, and would end all I/O on the node. */}}
      {{- $tolerations := append (.Values.node.tolerations | default list) (dict "operator" "Exists" "effect" "NoExecute") }}
      {{- include "holdfast.pod" (list . (dict "nodeSelector" .Values.node.nodeSelector "tolerations" $tolerations)) | nindent 6 }}
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      hostPID: true
      hostIPC: true
      hostNetwork: true
      terminationGracePeriodSeconds: 300
      containers:
        - name: storage
          image: {{ include "holdfast.nodeImage" . | quote }}
          imagePullPolicy: {{ .Values.images.pullPolicy }}
          command: [anchor]
          # The file systems are flushed while the storage processes still run.
          lifecycle:
            preStop:
              exec: {command: [holdfast, agent, stop-storage, --only-mounts, {{ print .Values.node.directory "/node" | quote }}]}
          # No liveness probe, since a restart would end all I/O on the node.
          readinessProbe:
            exec: {command: [setsid-in-anchor, "true"]}
            timeoutSeconds: 5
          resources: {{ toJson .Values.node.storageResources }}
          securityContext: {privileged: true}
          volumeMounts: {{- include "holdfast.hostMounts" . | nindent 12 }}
      volumes: {{- include "holdfast.hostVolumes" . | nindent 8 }}
