//! The kinds that Argo CD leaves out of every sync.

use crate::convert::kubernetes::GroupKind;

/// From a stock `argocd-cm` since Argo CD 3.0, less the kinds that only controllers make.
const EXCLUDED: [(&str, &str); 5] = [
    ("", "Endpoints"),
    ("discovery.k8s.io", "EndpointSlice"),
    ("coordination.k8s.io", "Lease"),
    ("certificates.k8s.io", "CertificateSigningRequest"),
    ("cert-manager.io", "CertificateRequest"),
];

pub fn is_excluded_by_default(kind: &GroupKind) -> bool {
    EXCLUDED.iter().any(|(group, name)| kind.is(group, name))
}
