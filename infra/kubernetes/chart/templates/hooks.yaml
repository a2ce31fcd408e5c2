# Both hooks only ask. The one thing that destroys data is 'holdfast uninstall', with its confirmation.
{{- $preflight := list "csi" "preflight" "--to" (include "holdfast.version" .) }}
{{- range .Values.preflight.except }}
{{- $preflight = concat $preflight (list "--except" .) }}
{{- end }}
{{ include "holdfast.hook" (list . "pre-upgrade" $preflight) }}
---
{{ include "holdfast.hook" (list . "pre-delete" (list "csi" "may-uninstall")) }}
