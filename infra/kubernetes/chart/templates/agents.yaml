{{- range $group := .Values.agents }}
{{- $directory := $.Values.node.directory }}
{{- $placement := dict "tolerations" $.Values.node.tolerations "nodeSelector" (merge (dict) ($group.nodeSelector | default dict) $.Values.node.nodeSelector) }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: holdfast-agent-{{ $group.name }}
  labels: {{- include "holdfast.labels" "agent" | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "holdfast.labels" "agent" | nindent 6 }}
      csi.holdfast.dev/agents: {{ quote $group.name }}
  template:
    metadata:
      labels: {{- include "holdfast.labels" "agent" | nindent 8 }}
        csi.holdfast.dev/agents: {{ quote $group.name }}
    spec:
      {{- include "holdfast.pod" (list $ $placement) | nindent 6 }}
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      hostPID: true
      hostIPC: true
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      initContainers:
        # The agent gets a join token, and never the admin's.
        - name: join-token
          image: {{ include "holdfast.nodeImage" $ | quote }}
          imagePullPolicy: {{ $.Values.images.pullPolicy }}
          command: [sh, -ec, 'holdfast node token --retry-for 10m >/join/token']
          env: {{- include "holdfast.clientEnv" $ | nindent 12 }}
          volumeMounts:
            - {name: join, mountPath: /join}
            {{- include "holdfast.caMount" $ | nindent 12 }}
          {{- include "holdfast.unprivileged" $ | nindent 10 }}
      containers:
        - name: agent
          image: {{ include "holdfast.nodeImage" $ | quote }}
          imagePullPolicy: {{ $.Values.images.pullPolicy }}
          args:
            - agent
            - --name=$(NODE_NAME)
            - --address=$(NODE_ADDRESS)
            - --nbd-port={{ int $.Values.node.nbdPort }}
            - --data-dir={{ $directory }}/node
            - --server={{ include "holdfast.url" $ }}
            - --join-file=/join/token
            {{- range $group.tags }}
            - --tag={{ . }}
            {{- end }}
            {{- range $group.disks }}
            - {{ printf "--disk=%s/%s" $directory . | quote }}
            {{- end }}
            {{- range $group.zfsPools }}
            - {{ printf "--zfs-pool=%s" . | quote }}
            {{- end }}
          env:
            {{- if $group.zfsPools }}
            - {name: PATH, value: "/opt/holdfast/host:/opt/holdfast:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
            {{- end }}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: NODE_ADDRESS, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: HOLDFAST_SETSID, value: setsid-in-anchor}
            {{- include "holdfast.caEnv" $ | nindent 12 }}
          # It ends itself if one of its threads dies, so it needs no liveness probe.
          readinessProbe:
            exec:
              command: [sh, -ec, 'cd {{ $directory }}/node; kill -0 "$(cat agent.pid)"; kill -0 "$(cat replica-server.pid)"']
            timeoutSeconds: 5
          resources: {{ toJson $.Values.node.agentResources }}
          securityContext: {privileged: true}
          volumeMounts: {{- include "holdfast.hostMounts" $ | nindent 12 }}
            - {name: join, mountPath: /join, readOnly: true}
            {{- include "holdfast.caMount" $ | nindent 12 }}
      volumes: {{- include "holdfast.hostVolumes" $ | nindent 8 }}
        - {name: join, emptyDir: {}}
        {{- include "holdfast.caVolume" $ | nindent 8 }}
{{- end }}
