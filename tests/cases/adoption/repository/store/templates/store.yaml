{{- $password := printf "SECRET-MARKER-%s" (randAlphaNum 12) }}
apiVersion: v1
kind: Secret
metadata:
  name: store
data:
  password: {{ b64enc $password }}
stringData:
  cookie: SECRET-MARKER-{{ randAlphaNum 12 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: store
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
data:
  colour: {{ .Values.colour }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: store
spec:
  selector:
    matchLabels: { app: store }
  template:
    metadata:
      labels: { app: store }
      annotations:
        checksum/secret: {{ sha256sum $password }}
    spec:
      containers:
        - name: store
          image: store:1
          ports:
            - { name: tcp, containerPort: 53 }
            - { name: udp, containerPort: 53, protocol: UDP }
