apiVersion: v2
name: accepted
version: 1.0.0
