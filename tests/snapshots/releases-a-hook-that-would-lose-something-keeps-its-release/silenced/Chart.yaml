apiVersion: v2
name: silenced
version: 1.0.0
