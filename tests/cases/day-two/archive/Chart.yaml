apiVersion: v2
name: archive
version: 1.0.0
