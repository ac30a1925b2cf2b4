apiVersion: v2
name: quickstart-root
description: "The App-of-Apps: one Argo CD Application for each chart"
type: application
version: 0.1.0
