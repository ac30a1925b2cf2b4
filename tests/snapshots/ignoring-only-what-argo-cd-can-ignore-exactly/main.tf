resource "kubectl_manifest" "definition" {
  yaml_body = <<-YAML
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: splitters.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Splitter, plural: splitters, shortNames: []}
      versions:
        - name: v1
          served: true
          storage: true
          deprecated: false
          additionalPrinterColumns: []
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              required: []
              properties:
                spec: {type: object, nullable: false, x-kubernetes-preserve-unknown-fields: true}
                required: {type: integer, minimum: 0, default: 0}
  YAML
}

resource "kubectl_manifest" "front" {
  ignore_fields = ["spec.routes.0.weight"]
  yaml_body = yamlencode({
    apiVersion = "other.example.com/v1"
    kind       = "Route"
    metadata   = { name = "front", namespace = "default" }
    spec       = { routes = [{ host = "blue", weight = 100 }] }
  })
}

resource "kubernetes_manifest" "back" {
  computed_fields = ["spec.caBundle", "spec.period", "spec.absent"]
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Splitter"
    metadata   = { name = "back", namespace = "default" }
    spec       = { caBundle = "", period = "1h" }
  }
}
