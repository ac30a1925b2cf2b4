resource "terraform_data" "install" {
  provisioner "local-exec" {
    command = "kubectl create namespace shop"
  }
}
