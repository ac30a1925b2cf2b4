# No namespace, a hole that YAML makes a number, and a field that the server ignores.
apiVersion: v1
kind: Service
metadata:
  name: unplaced
spec:
  portz: []
  ports:
    - port: ${port}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rules-aggregate
  namespace: needless
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        rules.example.com/aggregate: "true"
rules: []
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: trimmed
data:
  script: |
    echo $${HOME}
