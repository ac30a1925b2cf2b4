# kubernetes_service_v1.shop in shop.tf
---
apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: shop
  labels:
    {{- include "platform.labels" . | nindent 4 }}
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  selector:
    app.kubernetes.io/name: shop
  ports:
    - port: 80
      targetPort: http
