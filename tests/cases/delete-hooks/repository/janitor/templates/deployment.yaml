apiVersion: apps/v1
kind: Deployment
metadata:
  name: janitor
spec:
  selector:
    matchLabels: { app: janitor }
  template:
    metadata:
      labels: { app: janitor }
    spec:
      containers:
        - name: janitor
          image: janitor:1
