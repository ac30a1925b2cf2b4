provider "kubernetes" {
  config_path = "kubeconfig"
}

locals {
  helm = "/usr/local/bin/helm"
}

resource "kubernetes_namespace_v1" "in_file" {
  metadata { name = "kitchen" }
}

resource "kubernetes_namespace_v1" "in_trigger" {
  metadata { name = "pantry" }
}

resource "kubernetes_namespace_v1" "in_argument" {
  metadata { name = "cellar" }
}

resource "random_pet" "name" {}

resource "kubernetes_namespace_v1" "unknown" {
  metadata { name = random_pet.name.id }
}

resource "kubernetes_namespace_v1" "free" {
  metadata { name = "garden" }
}

resource "kubectl_manifest" "crd" {
  yaml_body = <<-YAML
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: kettles.example.com }
    spec:
      group: example.com
      scope: Namespaced
      names: { kind: Kettle, plural: kettles }
      versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
  YAML
}

resource "null_resource" "script" {
  provisioner "local-exec" {
    command = "${path.module}/install.sh ${random_pet.name.id}"
  }
}

resource "terraform_data" "charts" {
  for_each = { a = "pantry" }
  input    = each.value

  provisioner "local-exec" {
    command = "${local.helm} upgrade --install ${each.key} chart --namespace=${self.input} --set id=${self.id}"
  }
}

resource "rancher2_app" "app" {
  target_namespace = "cellar"
}

resource "null_resource" "off" {
  count = 0

  provisioner "local-exec" {
    command = "kubectl apply -n garden -f kettle.yaml"
  }
}

resource "null_resource" "unrelated" {
  provisioner "local-exec" {
    command = "echo now run kubectl in garden"
  }
}
