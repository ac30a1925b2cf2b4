variable "cluster" {}

data "aws_eks_cluster" "this" {
  name = var.cluster
}

provider "kubernetes" {
  host = data.aws_eks_cluster.this.endpoint
}

resource "kubernetes_config_map_v1" "a" {
  metadata { name = var.cluster }
}
