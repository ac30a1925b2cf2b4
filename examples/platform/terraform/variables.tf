variable "environment" {
  description = "The environment's name, for labels and host names."
  type        = string
  default     = "dev"
}

variable "domain" {
  description = "The DNS zone that the shop is served in."
  type        = string
  default     = "example.com"
}

variable "image_tag" {
  description = "The version of the shop."
  type        = string
  default     = "1.8.0"
}

variable "replicas" {
  description = "How many pods serve the shop. With more than one it gets a disruption budget."
  type        = number
  default     = 1
}

variable "features" {
  description = "Feature flags, passed to the shop as FEATURE_* variables."
  type        = map(string)
  default     = { search = "on", new_checkout = "on" }
}

variable "tenants" {
  description = "The teams that get a namespace and a quota."
  type = map(object({
    owner = string
    pods  = optional(number, 20)
  }))
  default = {}
}
