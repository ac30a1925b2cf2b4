variable "x" {}
output "own" { value = "o" }
output "echo" { value = var.x }
