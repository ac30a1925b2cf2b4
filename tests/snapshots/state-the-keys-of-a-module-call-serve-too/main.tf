resource "aws_iam_role" "a" {}
data "aws_zones" "a" {}
module "m" {
  source = "./m"
  count  = length(data.aws_zones.a.ids)
}
