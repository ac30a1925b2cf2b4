//! Reads a lock of format version 1 as one of today's.

use super::lock::{FORMAT_VERSION, Lock};
use crate::base::label::dns_label;
use crate::convert::argocd::is_own_cluster;
use crate::convert::plan::Settings;

/// Under another name, Helm would uninstall the release that holds the root Application.
const FIRST_BOOTSTRAP: &str = "tf2argo";

/// Adds what version 1 left unsaid: the bootstrap's name, and the cluster of each object.
pub(super) fn upgrade(lock: &mut Lock, settings: &Settings) {
    if lock.format_version == FORMAT_VERSION {
        return;
    }
    lock.format_version = FORMAT_VERSION;
    lock.bootstrap = Some(FIRST_BOOTSTRAP.to_owned());
    for block in lock.blocks.values_mut().chain(lock.handed_over.values_mut()) {
        for object in &mut block.objects {
            object.identity.cluster.destination = destination_of(&object.application, settings);
        }
    }
}

/// The Applications of another cluster end in its alias, or in that and a number.
fn destination_of(application: &str, settings: &Settings) -> Option<String> {
    let unnumbered = application.trim_end_matches(|c: char| c.is_ascii_digit());
    let stems = [application, unnumbered.trim_end_matches('-')];
    let names_it = |alias: &str| {
        let suffix = format!("-{}", dns_label(alias));
        stems.iter().any(|stem| stem.ends_with(&suffix))
    };
    let others = settings.clusters.iter().filter(|(_, it)| !is_own_cluster(it));
    let named = others.filter(|(alias, _)| names_it(alias));
    named.max_by_key(|(alias, _)| alias.len()).map(|(_, destination)| destination.clone())
}

/// Whether the stored lock says all that `new` does, in the older format. It is then left alone,
/// so that a new tf2argo does not fail `check` for that only.
pub(super) fn is_only_upgrade(stored: Option<&[u8]>, upgraded: &Lock, new: &Lock) -> bool {
    upgraded == new && stored.is_some_and(is_of_earlier_version)
}

/// Whether a stored lock is in the older format.
pub fn is_of_earlier_version(stored: &[u8]) -> bool {
    let lock = Lock::parse("", &String::from_utf8_lossy(stored));
    lock.is_ok_and(|lock| lock.format_version < FORMAT_VERSION)
}
