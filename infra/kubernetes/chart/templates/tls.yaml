{{- if and (ne (include "holdfast.tls" .) "disabled") (not .Values.tls.secret) }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: holdfast-tls
  labels: {{- include "holdfast.labels" "server" | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
{{- with (lookup "v1" "Secret" .Release.Namespace "holdfast-tls").data }}
data: {{ toJson . }}
{{- else }}
{{- /* The authority's key is thrown away, so it signs nothing else. */}}
{{- $ca := genCA "Holdfast CA" 3650 }}
{{- $host := printf "holdfast.%s.svc" $.Release.Namespace }}
{{- $server := genSignedCert "Holdfast server" (list "127.0.0.1") (list $host (print $host ".cluster.local") "localhost") 3650 $ca }}
data:
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $server.Cert }}
  tls.key: {{ b64enc $server.Key }}
{{- end }}
{{- end }}
