apiVersion: v2
name: migrated
version: 1.0.0
