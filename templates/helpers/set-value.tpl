{{/* Types a string as `helm --set` does, and gives it as the one item of a JSON list. */}}
{{- define "tf2argo.setValue" -}}
{{- if has (lower .) (list "true" "false" "null") -}}
[{{ lower . }}]
{{- else if regexMatch "^(0|[1-9][0-9]{0,17}|[+-][0-9]{1,18})$" . -}}
[{{ atoi . }}]
{{- else -}}
[{{ toJson . }}]
{{- end -}}
{{- end }}
