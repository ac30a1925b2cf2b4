{{/* local.host */}}
{{- define "platform.host" -}}
shop.{{ .Values.environment }}.{{ .Values.domain }}
{{- end }}

{{/* local.labels */}}
{{- define "platform.labels" -}}
app.kubernetes.io/name: shop
app.kubernetes.io/version: {{ .Values.image_tag | quote }}
{{- end }}
