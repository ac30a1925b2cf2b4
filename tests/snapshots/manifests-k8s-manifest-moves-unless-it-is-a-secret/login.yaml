{ apiVersion: v1, kind: Secret, metadata: { name: login }, stringData: { a: hunter2 } }
