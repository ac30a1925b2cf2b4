# kubernetes_service_account_v1.this in ../../modules/service/main.tf
{{- if include "tf2argo.hasValues" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.name | quote }}
  namespace: {{ .Values.namespace | quote }}
  annotations:
    eks.amazonaws.com/role-arn: {{ .Values.inputs.role | quote }}
    argocd.argoproj.io/sync-wave: "0"
automountServiceAccountToken: true
{{- end }}
