apiVersion: example.com/v1
kind: Kettle
metadata: { name: a, namespace: kitchen }
