# Both hooks only ask. The one thing that destroys data is 'holdfast uninstall', with its confirmation.
{{- $preflight := list "csi" "preflight" "--to" (include "holdfast.version" .) }}
{{- range .Values.preflight.except }}
{{- $preflight = concat $preflight (list "--except" .) }}
{{- end }}
{{- /* It runs before anything is changed, so it speaks as the running server does. */}}
{{- $values := deepCopy .Values }}
{{- $_ := set $values "tls" (merge (dict "mode" (include "holdfast.liveTls" . | default (include "holdfast.tls" .))) .Values.tls) }}
{{- $running := lookup "apps/v1" "Deployment" .Release.Namespace "holdfast-server" }}
{{- range dig "spec" "template" "spec" "volumes" list $running }}
{{- if eq .name "tls" }}{{ $_ := set $values.tls "secret" .secret.secretName }}{{ end }}
{{- end }}
{{ include "holdfast.hook" (list (dict "Values" $values "Release" .Release "Chart" .Chart) "pre-upgrade" $preflight) }}
---
{{ include "holdfast.hook" (list . "pre-delete" (list "csi" "may-uninstall")) }}
