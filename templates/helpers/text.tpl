{{/* Takes a string, a number or a bool. Gives it as Terraform's `tostring` does. */}}
{{- define "tf2argo.text" -}}
{{- kindIs "string" . | ternary . (toJson .) -}}
{{- end }}
