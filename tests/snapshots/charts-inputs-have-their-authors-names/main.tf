variable "logging" { default = false }

resource "aws_iam_role" "dns" {}
resource "aws_iam_role" "logs" {}
resource "aws_s3_bucket" "this" {}
resource "aws_sqs_queue" "jobs" {}

locals {
  uploads = aws_s3_bucket.this.id
}

resource "kubernetes_config_map_v1" "it" {
  metadata { name = "it" }
  data = { role = aws_iam_role.dns.arn, bucket = local.uploads, queue = aws_sqs_queue.jobs.url }
}

resource "kubernetes_config_map_v1" "off" {
  count = var.logging ? 1 : 0
  metadata { name = "off" }
  data = { role = aws_iam_role.logs.arn }
}
