//! The small rewrites. Where a new API has another default, the old one is written out.

use super::edit::{Edited, change, change_each, read, rename, set, set_default};
use crate::terraform::value::Value;

/// A Deployment, or another kind that keeps pods running from a template.
pub(super) fn controller(body: &Value) -> Edited {
    let text = |key| body.get(key).and_then(Value::as_str).unwrap_or_default();
    change(body, &["spec"], &|spec| {
        let mut spec = set(&set(spec, &["rollbackTo"], None)?, &["templateGeneration"], None)?;
        if spec.get("selector").is_none() {
            let labels = read(&spec, &["template", "metadata", "labels"]);
            let labels = labels.ok_or("give it a `spec.selector`, which the new API requires")?;
            spec = set(&spec, &["selector", "matchLabels"], Some(labels))?;
        }
        match (text("apiVersion"), text("kind")) {
            ("extensions/v1beta1", "DaemonSet") | ("apps/v1beta1", "StatefulSet") => {
                set_default(&spec, &["updateStrategy", "type"], "OnDelete")
            }
            ("extensions/v1beta1", "Deployment")
                if spec.at(&["strategy", "type"]).and_then(Value::as_str) != Some("Recreate") =>
            {
                let spec = set_default(&spec, &["strategy", "rollingUpdate", "maxSurge"], 1_i64)?;
                set_default(&spec, &["strategy", "rollingUpdate", "maxUnavailable"], 1_i64)
            }
            _ => Ok(spec),
        }
    })
}

/// An empty selector used to select no pod, and now selects every pod.
pub(super) fn budget(body: &Value) -> Edited {
    change(body, &["spec", "selector"], &|selector| {
        let is_empty = |part: &Value| {
            part.is_null()
                || part.as_items().is_some_and(<[_]>::is_empty)
                || part.as_mapping().is_some_and(|mapping| mapping.entries.is_empty())
        };
        match selector.as_mapping() {
            Some(terms) if terms.entries.values().all(is_empty) => {
                Err("give it a selector: an empty one selected no pod, and now selects them all")
            }
            _ => Ok(selector.clone()),
        }
    })
}

/// From `autoscaling/v2beta1`, whose metrics had their targets inline.
pub(super) fn autoscaler(body: &Value) -> Edited {
    const TARGETS: [(&str, &str, &str); 3] = [
        ("targetAverageUtilization", "Utilization", "averageUtilization"),
        ("targetAverageValue", "AverageValue", "averageValue"),
        ("targetValue", "Value", "value"),
    ];
    let source = |old: &Value| {
        let mut new = rename(old, &["metricName"], &["metric", "name"])?;
        for selector in ["selector", "metricSelector"] {
            new = rename(&new, &[selector], &["metric", "selector"])?;
        }
        for (field, ty, target) in TARGETS.iter().filter(|(field, ..)| old.get(field).is_some()) {
            new = set(&new, &["target", "type"], Some((*ty).into()))?;
            new = rename(&new, &[field], &["target", target])?;
        }
        Ok(new)
    };
    change_each(body, &["spec", "metrics"], &|metric| {
        if metric.get("object").is_some() {
            return Err("rewrite its Object metric for that API");
        }
        let sources = ["resource", "containerResource", "pods", "external"];
        sources.iter().try_fold(metric.clone(), |metric, name| change(&metric, &[name], &source))
    })
}

pub(super) fn webhooks(body: &Value) -> Edited {
    change_each(body, &["webhooks"], &|hook| {
        let side_effects = hook.get("sideEffects").and_then(Value::as_str);
        if !matches!(side_effects, Some("None" | "NoneOnDryRun")) {
            return Err("set `sideEffects` to None or NoneOnDryRun, as the new API requires");
        }
        let hook = set_default(hook, &["failurePolicy"], "Ignore")?;
        let hook = set_default(&hook, &["matchPolicy"], "Exact")?;
        let hook = set_default(&hook, &["timeoutSeconds"], 30_i64)?;
        set_default(&hook, &["admissionReviewVersions"], Value::tuple(["v1beta1".into()]))
    })
}

pub(super) fn signing_request(body: &Value) -> Edited {
    let signer = body.at(&["spec", "signerName"]);
    if signer.is_none_or(|signer| signer.as_str() == Some("kubernetes.io/legacy-unknown")) {
        return Err("choose a `signerName`, which the new API requires");
    }
    let usages = Value::tuple(["digital signature".into(), "key encipherment".into()]);
    set_default(body, &["spec", "usages"], usages)
}

pub(super) fn flow_control(body: &Value) -> Edited {
    change(body, &["spec", "limited"], &|limited| {
        rename(limited, &["assuredConcurrencyShares"], &["nominalConcurrencyShares"])
    })
}
