apiVersion: v2
name: cleaned
version: 1.0.0
