apiVersion: v2
name: live-search
description: Kubernetes objects, converted from Terraform
type: application
version: 0.1.0
