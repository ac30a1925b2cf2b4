{{/*
Takes a map, and the keys that the next chart's own values.yaml has for it. Gives the map as JSON
with a null for each of those keys that it lacks, so that it replaces that default.
*/}}
{{- define "tf2argo.replacing" -}}
{{- $map := first . -}}
{{- if kindIs "map" $map -}}
{{- $map = deepCopy $map -}}
{{- range $key, $inner := last . -}}
{{- if not (hasKey $map $key) -}}
{{- $_ := set $map $key nil -}}
{{- else if and (kindIs "map" $inner) (kindIs "map" (get $map $key)) -}}
{{- $_ := set $map $key (include "tf2argo.replacing" (list (get $map $key) $inner) | fromJson) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- toJson $map -}}
{{- end }}
