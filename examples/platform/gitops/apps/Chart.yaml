apiVersion: v2
name: platform-root
description: "The App-of-Apps: one Argo CD Application for each chart"
type: application
version: 0.1.0
