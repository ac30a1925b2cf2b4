apiVersion: v2
name: quickstart
description: Kubernetes objects, converted from Terraform
type: application
version: 0.1.0
