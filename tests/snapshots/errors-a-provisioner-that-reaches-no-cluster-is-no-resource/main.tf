resource "terraform_data" "greet" {
  provisioner "local-exec" {
    command = "echo hello"
  }
}
