{{- $kubelet := .Values.node.kubeletDirectory | trimSuffix "/" }}
# The node plugin has no credentials: the controller tells it where a volume is served.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: holdfast-plugin
  labels: {{- include "holdfast.labels" "plugin" | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "holdfast.labels" "plugin" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "holdfast.labels" "plugin" | nindent 8 }}
    spec:
      {{- include "holdfast.pod" (list . .Values.node) | nindent 6 }}
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      hostPID: true
      containers:
        - name: plugin
          image: {{ include "holdfast.nodeImage" . | quote }}
          imagePullPolicy: {{ .Values.images.pullPolicy }}
          args: [csi, "--endpoint=unix:///csi/csi.sock", --only=node, --node=$(NODE_NAME)]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: HOLDFAST_SETSID, value: setsid-in-anchor}
          {{- include "holdfast.csiProbes" . | nindent 10 }}
          resources: {{ toJson .Values.node.pluginResources }}
          securityContext: {privileged: true}
          volumeMounts: {{- include "holdfast.hostMounts" . | nindent 12 }}
            - {name: socket, mountPath: /csi}
            - {name: kubelet, mountPath: {{ quote $kubelet }}, mountPropagation: Bidirectional}
        - name: registrar
          image: {{ quote .Values.images.registrar }}
          args:
            - --csi-address=/csi/csi.sock
            - {{ printf "--kubelet-registration-path=%s/plugins/csi.holdfast.dev/csi.sock" $kubelet | quote }}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: registration, mountPath: /registration}
        - name: liveness-probe
          image: {{ quote .Values.images.livenessProbe }}
          args: [--csi-address=/csi/csi.sock, --probe-timeout=9s]
          volumeMounts:
            - {name: socket, mountPath: /csi}
      volumes: {{- include "holdfast.hostVolumes" . | nindent 8 }}
        - name: kubelet
          hostPath: {path: {{ quote $kubelet }}, type: Directory}
        - name: socket
          hostPath: {path: {{ print $kubelet "/plugins/csi.holdfast.dev" | quote }}, type: DirectoryOrCreate}
        - name: registration
          hostPath: {path: {{ print $kubelet "/plugins_registry" | quote }}, type: Directory}
