apiVersion: v2
name: janitor
version: 1.0.0
