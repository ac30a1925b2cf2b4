# kubernetes_manifest.shop in shop.tf
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: shop
  annotations:
    cert-manager.io/cluster-issuer: letsencrypt
    argocd.argoproj.io/sync-wave: "100"
spec:
  ingressClassName: nginx
  tls:
    - hosts:
        - {{ include "platform.host" . | quote }}
      secretName: shop-tls
  rules:
    - host: {{ include "platform.host" . | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: shop
                port:
                  number: 80
