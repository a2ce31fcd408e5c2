{{- $tls := include "holdfast.tls" . }}
{{- $probe := eq $tls "required" | ternary "port: https, scheme: HTTPS" "port: http" }}
{{- $replicas := int (.Values.server.replicas | default 1) }}
{{- if not .Values.adminTokenSecret }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace "holdfast-admin" }}
apiVersion: v1
kind: Secret
metadata:
  name: holdfast-admin
  labels: {{- include "holdfast.labels" "server" | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  token: {{ dig "data" "token" (randAlphaNum 48 | b64enc) $earlier | quote }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: holdfast
  labels: {{- include "holdfast.labels" "server" | nindent 4 }}
spec:
  selector: {{- include "holdfast.labels" "server" | nindent 4 }}
  ports:
    {{- if ne $tls "required" }}
    - {name: http, port: 7480, targetPort: http}
    {{- end }}
    {{- if ne $tls "disabled" }}
    - {name: https, port: 7443, targetPort: https}
    {{- end }}
  # Agents have to reach a lone server that is catching up, or their volumes cannot be reconfigured.
  publishNotReadyAddresses: {{ eq $replicas 1 }}
{{- if gt $replicas 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: holdfast-server
  labels: {{- include "holdfast.labels" "server" | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "holdfast.labels" "server" | nindent 6 }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holdfast-server
  labels: {{- include "holdfast.labels" "server" | nindent 4 }}
spec:
  replicas: {{ $replicas }}
  # Servers of different stored formats must not run together.
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "holdfast.labels" "server" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "holdfast.labels" "server" | nindent 8 }}
    spec:
      {{- include "holdfast.pod" (list . .Values.server) | nindent 6 }}
      automountServiceAccountToken: false
      priorityClassName: system-cluster-critical
      {{- if gt $replicas 1 }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- include "holdfast.labels" "server" | nindent 18 }}
      {{- end }}
      initContainers:
        # The ID only names the admin token. All servers have the same at each start, so a new token revokes the old.
        - name: identity
          image: {{ include "holdfast.controlImage" . | quote }}
          imagePullPolicy: {{ .Values.images.pullPolicy }}
          command: [sh, -ec, 'printenv HOLDFAST_TOKEN >/data/admin.token; echo kubernetes-server >/data/server.id']
          env: {{- include "holdfast.clientEnv" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
          {{- include "holdfast.unprivileged" . | nindent 10 }}
      containers:
        - name: server
          image: {{ include "holdfast.controlImage" . | quote }}
          imagePullPolicy: {{ .Values.images.pullPolicy }}
          args:
            - server
            - --data-dir=/data
            - --host=0.0.0.0
            - --tls={{ eq $tls "required" | ternary "on" "off" }}
            {{- if ne $tls "disabled" }}
            - --tls-port=7443
            - --tls-cert=/etc/holdfast-tls/tls.crt
            - --tls-key=/etc/holdfast-tls/tls.key
            {{- end }}
            - {{ print "--database-url=" .Values.database.url | quote }}
            - {{ print "--database-user=" .Values.database.user | quote }}
            - {{ print "--kafka-bootstrap=" .Values.kafka.bootstrap | quote }}
            {{- if eq (toString .Values.server.logFormat) "json" }}
            - --log-format=json
            {{- end }}
            {{- with .Values.server.otlpEndpoint }}
            - {{ print "--otlp-endpoint=" . | quote }}
            {{- end }}
            {{- if .Values.kafka.configSecret }}
            - --kafka-config=/etc/holdfast/kafka.properties
            {{- end }}
          env:
            - name: HOLDFAST_DATABASE_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.database.passwordSecret }}, key: password}
          ports:
            - {name: http, containerPort: 7480}
            - {name: https, containerPort: 7443}
          startupProbe:
            httpGet: {path: /q/health/live, {{ $probe }} }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /q/health/live, {{ $probe }} }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            {{- if gt $replicas 1 }}
            # Clients know only the Service, so a frozen server has to leave it within seconds. Views that lag are no
            # reason to leave, as they lag for every server.
            httpGet: {path: /q/ping, {{ $probe }} }
            periodSeconds: 1
            timeoutSeconds: 2
            failureThreshold: 2
            {{- else }}
            httpGet: {path: /q/health/ready, {{ $probe }} }
            timeoutSeconds: 10
            {{- end }}
          resources: {{ toJson .Values.server.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if ne $tls "disabled" }}
            - {name: tls, mountPath: /etc/holdfast-tls, readOnly: true}
            {{- end }}
            {{- if .Values.kafka.configSecret }}
            - {name: kafka, mountPath: /etc/holdfast, readOnly: true}
            {{- end }}
          {{- include "holdfast.unprivileged" . | nindent 10 }}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- if ne $tls "disabled" }}
        - {name: tls, secret: {secretName: {{ include "holdfast.tlsSecret" . | quote }}}}
        {{- end }}
        {{- with .Values.kafka.configSecret }}
        - {name: kafka, secret: {secretName: {{ quote . }}}}
        {{- end }}
