# kubernetes_deployment_v1.shop in shop.tf
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: shop
  labels:
    {{- include "platform.labels" . | nindent 4 }}
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  replicas: {{ .Values.replicas | int64 }}
  selector:
    matchLabels:
      app.kubernetes.io/name: shop
  template:
    metadata:
      labels:
        {{- include "platform.labels" . | nindent 8 }}
    spec:
      containers:
        - name: shop
          image: {{ printf "registry.example.com/shop:%s" .Values.image_tag | quote }}
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: PUBLIC_HOST
              value: {{ include "platform.host" . | quote }}
            {{- range $key, $feature := .Values.features }}
            - name: {{ printf "FEATURE_%s" ($key | upper) | quote }}
              {{- if $feature }}
              value: {{ $feature | quote }}
              {{- end }}
            {{- end }}
      automountServiceAccountToken: true
      enableServiceLinks: true
      shareProcessNamespace: false
