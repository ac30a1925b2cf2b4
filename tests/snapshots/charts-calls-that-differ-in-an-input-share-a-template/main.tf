resource "aws_iam_role" "dns" {}
resource "aws_iam_role" "shared" {}

module "dns" {
  source = "./account"
  name   = "dns"
  role   = aws_iam_role.dns.arn
  extra  = false
}

module "logs" {
  source = "./account"
  name   = "logs"
  role   = aws_iam_role.shared.arn
}

module "backup" {
  source = "./account"
  name   = "backup"
  role   = aws_iam_role.shared.arn
}
