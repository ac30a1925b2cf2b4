resource "helm_release" "seeded" {
  name  = "seeded"
  chart = "./seeded"
}
resource "helm_release" "cleaned" {
  name  = "cleaned"
  chart = "./cleaned"
}
resource "helm_release" "migrated" {
  name  = "migrated"
  chart = "./migrated"
}
resource "helm_release" "accepted" {
  name  = "accepted"
  chart = "./accepted"
}
resource "helm_release" "silenced" {
  name  = "silenced"
  chart = "./silenced"
  disable_webhooks = true
}
