{{/*
Takes .Values, then names. Fails with every name that has no value. A value may be "", unless its
name ends in "!". Under `helm lint`, where `required` does not fail, it gives nothing instead.
*/}}
{{- define "tf2argo.require" -}}
{{- $missing := list -}}
{{- range $wanted := rest . -}}
{{- $name := trimSuffix "!" $wanted -}}
{{- $holder := hasPrefix "inputs." $name | ternary (first $).inputs (first $) | default dict -}}
{{- $key := trimPrefix "inputs." $name -}}
{{- if or (not (hasKey $holder $key)) (and (ne $name $wanted) (eq (get $holder $key | toString) "")) -}}
{{- $missing = printf "%s is required" $name | append $missing -}}
{{- end -}}
{{- end -}}
{{- if $missing -}}
{{- $_ := required (join "; " $missing) nil -}}
{{- else -}}
true
{{- end -}}
{{- end }}
