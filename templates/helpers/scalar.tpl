{{/*
Takes a value that the Terraform wrote into YAML without quotes. Gives it as JSON, with the type
that its text spells.
*/}}
{{- define "tf2argo.scalar" -}}
{{- $value := . -}}
{{- if kindIs "string" . -}}
{{- $read := printf "{\"value\": %s}" . | fromJson -}}
{{- if eq (len $read) 1 }}{{ $value = dig "value" . $read }}{{ end -}}
{{- end -}}
{{- toJson $value -}}
{{- end }}
