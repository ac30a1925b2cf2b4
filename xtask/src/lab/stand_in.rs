//! Stands in for the kubelet and the cloud, so that objects become healthy and waves advance.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::Api;

/// A claim of this class is bound only once a pod mounts it.
const WAITING_CLASS: &str = "wait-for-consumer";
const WATCHED: [(&str, &str); 5] = [
    ("/api/v1", "pods"),
    ("/api/v1", "persistentvolumeclaims"),
    ("/api/v1", "persistentvolumes"),
    ("/api/v1", "services"),
    ("/apis/networking.k8s.io/v1", "ingresses"),
];

/// Its thread ends when this is dropped.
pub(super) struct StandIn {
    _alive: Sender<()>,
}

impl StandIn {
    pub(super) fn start(api: Api) -> Self {
        let (alive, stopped) = mpsc::channel();
        std::thread::spawn(move || {
            while stopped.recv_timeout(Duration::from_millis(500)) == Err(RecvTimeoutError::Timeout)
            {
                // An object may vanish under it. The next round sees what is left.
                let _ = round(&api);
            }
        });
        Self { _alive: alive }
    }
}

fn round(api: &Api) -> Result<()> {
    let mut mounted = Vec::new();
    for (base, plural) in WATCHED {
        for item in api.list(&format!("{base}/{plural}"))? {
            let namespace = &item["metadata"]["namespace"];
            let name = &item["metadata"]["name"];
            for volume in item["spec"]["volumes"].as_array().into_iter().flatten() {
                mounted.push(json!([namespace, volume["persistentVolumeClaim"]["claimName"]]));
            }
            let is_mounted = mounted.contains(&json!([namespace, name]));
            if let Some(status) = wanted_status(plural, &item, is_mounted) {
                let scope = namespace.as_str().map(|it| format!("/namespaces/{it}"));
                let scope = scope.unwrap_or_default();
                let name = name.as_str().unwrap_or_default();
                let path = format!("{base}{scope}/{plural}/{name}/status");
                api.patch(&path, &json!({ "status": status }))?;
            }
        }
    }
    Ok(())
}

fn wanted_status(plural: &str, item: &Value, is_mounted: bool) -> Option<Value> {
    let spec = &item["spec"];
    let status = &item["status"];
    let pending = status["phase"] == "Pending";
    match plural {
        "pods" if pending && spec["restartPolicy"] != "Always" => {
            Some(json!({ "phase": "Succeeded" }))
        }
        "pods" if pending => {
            let since = &item["metadata"]["creationTimestamp"];
            let ready = json!({ "type": "Ready", "status": "True", "lastTransitionTime": since });
            Some(json!({ "phase": "Running", "conditions": [ready] }))
        }
        "persistentvolumeclaims" if pending => {
            let binds = is_mounted || spec["storageClassName"] != WAITING_CLASS;
            binds.then(|| json!({ "phase": "Bound" }))
        }
        "persistentvolumes" if pending => Some(json!({ "phase": "Available" })),
        _ => {
            let balanced = plural == "ingresses" || spec["type"] == "LoadBalancer";
            (balanced && status["loadBalancer"]["ingress"].is_null())
                .then(|| json!({ "loadBalancer": { "ingress": [{ "hostname": "lab.invalid" }] } }))
        }
    }
}
