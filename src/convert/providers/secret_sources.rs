//! Which attributes of what stays in Terraform are secrets.

use crate::base::secret_names::looks_secret;
use crate::convert::kubernetes::{SECRET_FIELDS, possible_secrets};
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::value::{Value, json};
use crate::terraform::yaml;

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

/// `block` is as its module writes it: `data.aws_ssm_parameter.a`, `module.b`.
pub fn is_secret_attribute(block: &str, attribute: &str) -> bool {
    let kind = block.strip_prefix("data.").unwrap_or(block).split('.').next().unwrap_or_default();
    let listed = SECRET_ATTRIBUTES
        .iter()
        .any(|(known, attributes)| *known == kind && attributes.contains(&attribute));
    listed
        || attribute.starts_with("private_key") && !attribute.ends_with("algorithm")
        || looks_secret(attribute)
}

/// Whether a value, or a document in one of its strings, holds a Secret's data or what looks secret.
pub fn hides_secret(value: &Value) -> bool {
    let has_data = |field: &&str| value.get(field).is_some_and(|data| !data.parts().is_empty());
    let is_secret = value.get("kind").and_then(Value::as_str) == Some("Secret");
    let Some(text) = value.as_str() else {
        return is_secret && SECRET_FIELDS.iter().any(has_data)
            || value.as_mapping().is_some() && !possible_secrets(value).is_empty()
            || value.get("openAPIV3Schema").is_none()
                && value.parts().into_iter().any(hides_secret);
    };
    if text.contains("PRIVATE KEY-----") || !text.contains(':') {
        return text.contains("PRIVATE KEY-----");
    }
    let read =
        |text: &Value| json::decode(text.as_str()?).or_else(|_| yaml::terraform::decode(text)).ok();
    let documents = yaml::split_documents(value).unwrap_or_else(|| vec![value.clone()]);
    documents.iter().any(|text| match read(text) {
        Some(document) => document.as_str().is_none() && hides_secret(&document),
        None => text.as_str().is_some_and(|text| text.contains("kind: Secret")),
    })
}
