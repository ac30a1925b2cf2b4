//! The settings that stand for Terragrunt's own options.

use super::settings::{Invalid, Recorded};
use crate::base::secret_names::looks_secret;
use crate::base::sorted::SortedMap;
use crate::convert::secrets::without_credentials;
use crate::terraform::terragrunt::{Options, is_local};

pub(super) fn options(recorded: &Recorded) -> Result<Options, Invalid> {
    if let Some(name) = recorded.terragrunt_env.keys().find(|name| looks_secret(name)) {
        let message = format!(
            "`{name}` looks secret, and settings are written down; leave it out, and Terragrunt \
             will pass its value"
        );
        return Err(Invalid { key: "terragrunt_env", message });
    }
    let has_login = |address: &String| {
        let url = address.split('?').next().unwrap_or(address);
        without_credentials(url) != url
    };
    if recorded.source_map.iter().any(|(from, to)| has_login(from) || has_login(to)) {
        let message = "a source map is written down, so it must hold no token or password".into();
        return Err(Invalid { key: "source_map", message });
    }
    Ok(Options {
        source_map: recorded.source_map.clone(),
        features: recorded.features.clone(),
        environment: recorded.terragrunt_env.clone(),
    })
}

/// The targets of a source map that are paths, and not URLs.
pub(super) fn paths(
    source_map: &mut SortedMap<String, String>,
) -> impl Iterator<Item = &mut String> {
    source_map.values_mut().filter(|target| is_local(target))
}
