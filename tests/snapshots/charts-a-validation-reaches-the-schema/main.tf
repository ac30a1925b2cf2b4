variable "tier" {
  type    = string
  default = "small"
  validation {
    condition     = contains(["small", "large"], var.tier)
    error_message = "No such tier."
  }
}

variable "workers" {
  type    = number
  default = 2
  validation {
    condition     = var.workers >= 1 && var.workers < 10
    error_message = "Out of range."
  }
}

variable "team" {
  type    = string
  default = "red"
  validation {
    condition     = can(regex("^[a-z]+$", var.team))
    error_message = "Letters only."
  }
}

resource "kubernetes_config_map_v1" "it" {
  metadata { name = "it" }
  data = { tier = var.tier, workers = var.workers, team = var.team }
}
