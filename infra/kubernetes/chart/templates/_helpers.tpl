{{/* Names are fixed: the driver's name is, so a Kubernetes cluster has one Holdfast. */}}

{{- define "holdfast.version" -}}
{{ .Values.version | default .Chart.AppVersion }}
{{- end }}

{{- define "holdfast.controlImage" -}}
{{ .Values.images.control }}:{{ .Values.images.tag | default (include "holdfast.version" .) }}
{{- end }}

{{- define "holdfast.nodeImage" -}}
{{ .Values.images.node }}:{{ .Values.images.tag | default (include "holdfast.version" .) }}
{{- end }}

{{- define "holdfast.labels" -}}
app.kubernetes.io/name: holdfast
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "holdfast.tokenSecret" -}}
{{ .Values.adminTokenSecret | default "holdfast-admin" | quote }}
{{- end }}

{{/* The mode that the installed Service shows. Nothing if there is none. */}}
{{- define "holdfast.liveTls" -}}
{{- $names := list }}
{{- range dig "spec" "ports" list (lookup "v1" "Service" .Release.Namespace "holdfast") }}
{{- $names = append $names .name }}
{{- end }}
{{- if has "https" $names }}{{ has "http" $names | ternary "optional" "required" }}{{ else if $names }}disabled{{ end }}
{{- end }}

{{- define "holdfast.tls" -}}
{{- eq .Values.tls.mode "auto" | ternary (include "holdfast.liveTls" . | default "required") .Values.tls.mode }}
{{- end }}

{{- define "holdfast.tlsSecret" -}}
{{ .Values.tls.secret | default "holdfast-tls" }}
{{- end }}

{{- define "holdfast.url" -}}
{{- $plain := eq (include "holdfast.tls" .) "disabled" -}}
{{ $plain | ternary "http" "https" }}://holdfast.{{ .Release.Namespace }}.svc:{{ $plain | ternary 7480 7443 }}
{{- end }}

{{/* Clients get the authority's certificate, and never the server's key. */}}
{{- define "holdfast.caVolume" -}}
{{- if ne (include "holdfast.tls" .) "disabled" -}}
- {name: ca, secret: {secretName: {{ include "holdfast.tlsSecret" . | quote }}, items: [{key: ca.crt, path: ca.crt}]}}
{{- end }}
{{- end }}

{{- define "holdfast.caMount" -}}
{{- if ne (include "holdfast.tls" .) "disabled" -}}
- {name: ca, mountPath: /etc/holdfast-ca, readOnly: true}
{{- end }}
{{- end }}

{{- define "holdfast.caEnv" -}}
{{- if ne (include "holdfast.tls" .) "disabled" -}}
- {name: HOLDFAST_CA_FILE, value: /etc/holdfast-ca/ca.crt}
{{- end }}
{{- end }}

{{- define "holdfast.clientEnv" -}}
- name: HOLDFAST_URL
  value: {{ include "holdfast.url" . }}
{{ include "holdfast.caEnv" . }}
- name: HOLDFAST_TOKEN
  valueFrom:
    secretKeyRef: {name: {{ include "holdfast.tokenSecret" . }}, key: token}
{{- end }}

{{/* Takes the root and a section with nodeSelector and tolerations. Service links would set HOLDFAST_PORT, which the server reads. */}}
{{- define "holdfast.pod" -}}
{{- $root := index . 0 }}
{{- $section := index . 1 -}}
enableServiceLinks: false
nodeSelector: {{ toJson ($section.nodeSelector | default dict) }}
tolerations: {{ toJson ($section.tolerations | default list) }}
{{- with $root.Values.images.pullSecrets }}
imagePullSecrets:
{{- range . }}
  - name: {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "holdfast.unprivileged" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* What the agent, the storage pod and the node plugin all have to see at the same paths. */}}
{{- define "holdfast.hostVolumes" -}}
- name: data
  hostPath: {path: {{ quote .Values.node.directory }}, type: DirectoryOrCreate}
- name: run
  hostPath: {path: /run/holdfast, type: DirectoryOrCreate}
- name: dev
  hostPath: {path: /dev, type: Directory}
- name: cgroups
  hostPath: {path: /sys/fs/cgroup, type: Directory}
{{- end }}

{{- define "holdfast.hostMounts" -}}
- {name: data, mountPath: {{ quote .Values.node.directory }}, mountPropagation: HostToContainer}
- {name: run, mountPath: /run/holdfast, mountPropagation: Bidirectional}
- {name: dev, mountPath: /dev}
- {name: cgroups, mountPath: /sys/fs/cgroup}
{{- end }}

{{/* The plugin is probed through the sidecar, which calls Probe on its socket. */}}
{{- define "holdfast.csiProbes" -}}
startupProbe:
  httpGet: {path: /healthz, port: 9808}
  periodSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: {path: /healthz, port: 9808}
  timeoutSeconds: 10
  failureThreshold: 6
{{- end }}

{{/* Takes the root, the hook and its arguments. A hook that failed stays, for its log. */}}
{{- define "holdfast.hook" -}}
{{- $root := index . 0 -}}
apiVersion: v1
kind: Pod
metadata:
  name: holdfast-{{ index . 1 }}
  labels: {{- include "holdfast.labels" "hook" | nindent 4 }}
  annotations:
    helm.sh/hook: {{ index . 1 }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  {{- include "holdfast.pod" (list $root $root.Values.controller) | nindent 2 }}
  restartPolicy: Never
  automountServiceAccountToken: false
  containers:
    - name: hook
      image: {{ include "holdfast.controlImage" $root | quote }}
      imagePullPolicy: {{ $root.Values.images.pullPolicy }}
      args: {{ toJson (index . 2) }}
      env: {{- include "holdfast.clientEnv" $root | nindent 8 }}
      volumeMounts: {{- include "holdfast.caMount" $root | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      {{- include "holdfast.unprivileged" . | nindent 6 }}
  volumes: {{- include "holdfast.caVolume" $root | nindent 4 }}
{{- end }}
