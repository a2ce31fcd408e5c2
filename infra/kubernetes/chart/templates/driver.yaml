apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: csi.holdfast.dev
  labels: {{- include "holdfast.labels" "driver" | nindent 4 }}
spec:
  attachRequired: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent]
{{- with .Values.storageClass }}
{{- if .create }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ quote .name }}
  labels: {{- include "holdfast.labels" "driver" | nindent 4 }}
  annotations:
    storageclass.kubernetes.io/is-default-class: {{ quote .default }}
provisioner: csi.holdfast.dev
reclaimPolicy: {{ .reclaimPolicy }}
volumeBindingMode: {{ .volumeBindingMode }}
allowVolumeExpansion: true
mountOptions: {{ toJson .mountOptions }}
parameters:
  {{- range $key, $value := .parameters }}
  {{ eq $key "fsType" | ternary "csi.storage.k8s.io/fstype" $key }}: {{ quote $value }}
  {{- end }}
{{- end }}
{{- end }}
{{- with .Values.snapshotClass }}
{{- if .create }}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  name: {{ quote .name }}
  labels: {{- include "holdfast.labels" "driver" | nindent 4 }}
  annotations:
    snapshot.storage.kubernetes.io/is-default-class: {{ quote .default }}
driver: csi.holdfast.dev
deletionPolicy: {{ .deletionPolicy }}
{{- end }}
{{- end }}
{{- with .Values.backupClass }}
{{- if .create }}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  {{- /* With --reuse-values, a release from an earlier chart has none of these defaults. */}}
  name: {{ .name | default "holdfast-backup" | quote }}
  labels: {{- include "holdfast.labels" "driver" | nindent 4 }}
driver: csi.holdfast.dev
deletionPolicy: {{ .deletionPolicy | default "Retain" }}
parameters:
  type: backup
  {{- with .target }}
  target: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
