# kubernetes_deployment_v1.this in ../../modules/service/main.tf
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Values.name | quote }}
  namespace: {{ .Values.namespace | quote }}
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  replicas: {{ .Values.replicas | int64 }}
  selector:
    matchLabels:
      app: {{ .Values.name | quote }}
  template:
    metadata:
      labels:
        app: {{ .Values.name | quote }}
    spec:
      {{- if .Values.name }}
      serviceAccountName: {{ .Values.name | quote }}
      {{- end }}
      containers:
        - name: {{ .Values.name | quote }}
          image: {{ printf "%s/%s:1" .Values.registry .Values.name | quote }}
      automountServiceAccountToken: true
      enableServiceLinks: true
      shareProcessNamespace: false
