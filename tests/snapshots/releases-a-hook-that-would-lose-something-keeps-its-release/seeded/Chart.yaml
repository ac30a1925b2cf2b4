apiVersion: v2
name: seeded
version: 1.0.0
