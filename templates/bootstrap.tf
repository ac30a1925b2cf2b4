# Starts Argo CD's root Application, and passes it what only Terraform knows.

variable "tf2argo_automated" {
  description = "Whether Argo CD syncs by itself. Set it for an environment once `tf2argo adopt` has run there."
  type        = bool
  default     = false
}

locals {
  # The charts were converted for these values. To change one, change it in the charts and here.
  tf2argo_environments = {}

  tf2argo_environment = one([for name, conditions in local.tf2argo_environments : name if alltrue(values(conditions))])

  # Passed to the charts as .Values.NAME.
  tf2argo_variables = {}

  # Passed to the charts as .Values.inputs.NAME, unless null.
  tf2argo_inputs = {}

  tf2argo_chart = @CHART@
}

resource "helm_release" "tf2argo" {
@ARGUMENTS@

  values = [yamlencode(merge(local.tf2argo_variables, {
    inputs = { for name, value in local.tf2argo_inputs : name => value if value != null }
    tf2argo = {
      automated   = var.tf2argo_automated
      environment = local.tf2argo_environment

      # The provider does not notice by itself that a local chart has changed.
      checksum = sha1(join("", [for name in fileset(local.tf2argo_chart, "**") : filesha1("${local.tf2argo_chart}/${name}")]))
    }
  }))]

@DEPENDS_ON@
  lifecycle {
    precondition {
      condition     = local.tf2argo_environment != null
      error_message = "The charts were not converted for this workspace and these variables. See local.tf2argo_environments."
    }
  }
}
