data "aws_eks_cluster" "main" {
  name = "main"
}

locals {
  endpoint = data.aws_eks_cluster.main.endpoint
}

provider "kubernetes" {
  host = data.aws_eks_cluster.main.endpoint
}

provider "kubernetes" {
  alias = "admin"
  host  = local.endpoint
}

resource "kubernetes_config_map_v1" "plain" {
  metadata { name = "plain" }
}

resource "kubernetes_config_map_v1" "aliased" {
  provider = kubernetes.admin
  metadata { name = "aliased" }
}

module "same" {
  source  = "./m"
  cluster = "main"
}

module "elsewhere" {
  source  = "./m"
  cluster = "edge"
}
