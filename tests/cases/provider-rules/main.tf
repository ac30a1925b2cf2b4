# What the two manifest providers do to an object on its way: coercion, null removal, dropped
# fields, namespaces and further documents.

terraform {
  required_providers {
    kubectl    = { source = "alekc/kubectl" }
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "port" {
  type    = string
  default = "8080"
}

variable "account" {
  type    = number
  default = 12345
}

resource "kubernetes_manifest" "namespace" {
  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = "rules", namespace = null } }
}

resource "kubernetes_manifest" "crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "gadgets.rules.example.com" }
    spec = {
      group = "rules.example.com"
      scope = "Namespaced"
      names = { kind = "Gadget", plural = "gadgets" }
      versions = [{
        name    = "v1"
        served  = "true"
        storage = true
        schema = {
          openAPIV3Schema = {
            type = "object"
            properties = {
              spec = {
                type = "object"
                properties = {
                  size  = { type = "integer" }
                  limit = { x-kubernetes-int-or-string = true }
                  parts = { type = "array", items = { type = "object", properties = { id = { type = "string" } } } }
                  free  = { type = "object", x-kubernetes-preserve-unknown-fields = true }
                }
              }
            }
          }
        }
      }]
    }
  }
}

resource "kubernetes_manifest" "gadget" {
  manifest = {
    apiVersion = "rules.example.com/v1"
    kind       = "Gadget"
    metadata   = { name = "coerced", namespace = "rules", labels = { generation = 2 } }
    spec = {
      size  = var.port
      limit = 0.5
      parts = [{ id = 7, colour = "dropped" }]
      free  = { text = "1", number = 1 }
    }
  }
}

resource "kubernetes_manifest" "service" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "coerced", namespace = "rules" }
    spec = {
      type  = null
      ports = [{ port = "80", targetPort = var.port, scheme = "dropped" }]
    }
  }
}

resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "coerced", namespace = "rules" }
    data = {
      long    = 123456789012
      third   = 1 / 3
      flag    = true
      account = var.account
      port    = kubernetes_manifest.service.object.spec.ports[0].port
      other   = kubectl_manifest.moved.namespace
    }
  }
}

resource "kubectl_manifest" "moved" {
  override_namespace = kubernetes_manifest.namespace.manifest.metadata.name
  yaml_body          = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: moved
      namespace: elsewhere
      annotations: null
    data:
      gone: null
      port: "${var.port}"
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: never-applied
  YAML
}

data "kubectl_path_documents" "all" {
  pattern = "${path.module}/documents/*.yaml"
  vars    = { port = var.port }
}

resource "kubectl_manifest" "documents" {
  for_each  = data.kubectl_path_documents.all.manifests
  yaml_body = each.value
}
