# Only the controller's pod has credentials for Kubernetes. It can read no Secret, and change no Node.
# admission.yaml confines its right to pods.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: holdfast-controller
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-controller
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [patch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses, csinodes, volumeattributesclasses], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [get, list, watch, patch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments/status], verbs: [patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotclasses], verbs: [get, list, watch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get, list, watch, update]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents/status], verbs: [update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: holdfast-controller
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [holdfast-watch], verbs: [get, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, create, delete]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, create, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
{{- range list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}Binding
metadata:
  name: holdfast-controller
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ . }}, name: holdfast-controller}
subjects:
  - {kind: ServiceAccount, name: holdfast-controller, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
