# The watch writes its notes here, and makes this the owner of its guards.
apiVersion: v1
kind: ConfigMap
metadata:
  name: holdfast-watch
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holdfast-controller
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "holdfast.labels" "controller" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "holdfast.labels" "controller" | nindent 8 }}
    spec:
      {{- include "holdfast.pod" (list . .Values.controller) | nindent 6 }}
      serviceAccountName: holdfast-controller
      priorityClassName: system-cluster-critical
      containers:
        - name: controller
          image: {{ include "holdfast.controlImage" . | quote }}
          imagePullPolicy: {{ .Values.images.pullPolicy }}
          args:
            - csi
            - --endpoint=unix:///csi/csi.sock
            - --only=controller
            - --in-cluster
            - --namespace={{ .Release.Namespace }}
            - --remove-after-seconds={{ int .Values.controller.removeAfterSeconds }}
            - {{ print "--guard-image=" (include "holdfast.controlImage" .) | quote }}
            {{- range .Values.images.pullSecrets }}
            - {{ print "--guard-pull-secret=" . | quote }}
            {{- end }}
          env: {{- include "holdfast.clientEnv" . | nindent 12 }}
          {{- include "holdfast.csiProbes" . | nindent 10 }}
          resources: {{ toJson .Values.controller.resources }}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: tmp, mountPath: /tmp}
            {{- include "holdfast.caMount" . | nindent 12 }}
          {{- include "holdfast.unprivileged" . | nindent 10 }}
        {{- $sidecars := dict
            "provisioner" (list .Values.images.provisioner "--leader-election" "--timeout=60s" "--extra-create-metadata" "--immediate-topology=false")
            "attacher" (list .Values.images.attacher "--leader-election" "--timeout=120s")
            "resizer" (list .Values.images.resizer "--leader-election" "--timeout=120s" "--handle-volume-inuse-error=false")
            "snapshotter" (list .Values.images.snapshotter "--leader-election" "--timeout=120s")
            "liveness-probe" (list .Values.images.livenessProbe "--probe-timeout=9s") }}
        {{- range $name, $words := $sidecars }}
        - name: {{ $name }}
          image: {{ first $words | quote }}
          args: {{ toJson (prepend (rest $words) "--csi-address=/csi/csi.sock") }}
          volumeMounts:
            - {name: socket, mountPath: /csi}
          {{- include "holdfast.unprivileged" $ | nindent 10 }}
        {{- end }}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- include "holdfast.caVolume" . | nindent 8 }}
