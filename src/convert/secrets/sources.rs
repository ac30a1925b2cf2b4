//! Which attributes of what stays in Terraform are secrets.

use crate::base::secret_names::looks_secret;
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::value::Referent;

/// Resource types and data sources, each with the attributes that hold its secret.
const SECRET_ATTRIBUTES: &[(&str, &[&str])] = &[
    ("aws_iam_access_key", &["ses_smtp_password_v4"]),
    ("aws_kms_secrets", &["plaintext"]),
    ("aws_secretsmanager_secret_version", &["secret_string", "secret_binary"]),
    ("aws_ssm_parameter", &["value"]),
    ("aws_ssm_parameters_by_path", &["values"]),
    ("azuread_application_password", &["value"]),
    ("azuread_service_principal_password", &["value"]),
    ("azurerm_key_vault_certificate_data", &["key"]),
    ("azurerm_key_vault_secret", &["value"]),
    (
        "azurerm_kubernetes_cluster",
        &["kube_config", "kube_config_raw", "kube_admin_config", "kube_admin_config_raw"],
    ),
    ("cloudflare_api_token", &["value"]),
    ("google_kms_secret", &["plaintext"]),
    ("google_secret_manager_regional_secret_version", &["secret_data"]),
    ("google_secret_manager_secret_version", &["secret_data"]),
    ("google_secret_manager_secret_version_access", &["secret_data"]),
    ("kubernetes_secret", &["data", "binary_data"]),
    ("kubernetes_secret_v1", &["data", "binary_data"]),
    ("random_bytes", &["base64", "hex"]),
    ("tailscale_tailnet_key", &["key"]),
];

/// Starts of the types of data sources that do nothing but read secrets.
const STORES: &[&str] = &[
    "akeyless_",
    "ansiblevault_",
    "bitwarden",
    "conjur_",
    "doppler_secret",
    "infisical_secret",
    "keeper_",
    "onepassword_item",
    "pass_password",
    "sops_",
    "vault_generic_secret",
    "vault_kv_secret",
];

pub fn is_store(name: &ResourceName) -> bool {
    name.mode == Mode::Ephemeral
        || &*name.kind == "random_password"
        || (name.mode == Mode::Data && STORES.iter().any(|start| name.kind.starts_with(start)))
}

pub fn is_secret_attribute(referent: &Referent, attribute: &str) -> bool {
    let kind = referent.as_resource().map(|name| &*name.kind);
    let listed = SECRET_ATTRIBUTES
        .iter()
        .any(|(known, attributes)| Some(*known) == kind && attributes.contains(&attribute));
    listed
        || attribute.starts_with("private_key") && !attribute.ends_with("algorithm")
        || looks_secret(attribute)
}
