resource "kubernetes_manifest" "job" {
  manifest = {
    apiVersion = "batch/v1"
    kind       = "Job"
    metadata   = { name = "job", namespace = "web" }
    spec       = { ttlSecondsAfterFinished = 1, template = {} }
  }

}
