{{/*
Takes .Values, then names. Fails unless each name has a value, which unlike with `required` may
be "". Under `helm lint`, where `required` does not fail, it gives nothing instead.
*/}}
{{- define "tf2argo.provided" -}}
{{- $complete := true -}}
{{- range $name := rest . -}}
{{- if not (hasKey (first $) $name) -}}
{{- $complete = required (printf "%s is required" $name) nil -}}
{{- end -}}
{{- end -}}
{{- if $complete }}true{{ end -}}
{{- end }}
