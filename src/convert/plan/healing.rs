//! Where Argo CD, which heals at once, would fight a controller that Terraform left in peace
//! until the next apply.

use rustc_hash::FxHashSet;

use super::{Block, Member, Plan};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::kubernetes::Object;
use crate::terraform::value::{PathStep, Value};

pub fn healing_warnings(plan: &Plan) -> Vec<Diagnostic> {
    let objects = || {
        plan.instances()
            .filter_map(|(block, member)| Some((block, member, member.payload.as_object()?)))
    };
    let scaled: FxHashSet<_> = objects()
        .filter_map(|(_, member, object)| {
            let target = object.body.at(&["spec", "scaleTargetRef"])?;
            let kind = target.get("kind").and_then(Value::as_str).unwrap_or("Deployment");
            Some((member.environment, kind, object.namespace(), target.get("name")))
        })
        .collect();
    let warning = |(block, member, object): (&Block, &Member, &Object)| {
        let is_scaled = || {
            scaled.contains(&(member.environment, object.kind(), object.namespace(), object.name()))
        };
        let (message, hint) = if enforces(object, "replicas") && is_scaled() {
            (
                "an autoscaler changes its replicas, and Argo CD would set them back each time",
                "remove `replicas`, or put it in `ignore_changes`",
            )
        } else if object.is("batch", "Job")
            && object.body.at(&["spec", "ttlSecondsAfterFinished"]).is_some()
        {
            (
                "this Job is deleted after it finishes, and Argo CD would run it again each time",
                "remove its time to live, or leave it in Terraform with --keep",
            )
        } else {
            return None;
        };
        Some(
            Diagnostic::warning(Code::NoCounterpart, message)
                .at(block.header)
                .within(&member.address)
                .hint(hint),
        )
    };
    objects().filter_map(warning).collect()
}

/// Whether a sync sets a field of the object's `spec`.
fn enforces(object: &Object, field: &str) -> bool {
    let path = || ["spec", field].map(|key| PathStep::Key(key.into()));
    object.body.at(&["spec", field]).is_some()
        && !object.ignored.iter().any(|ignored| path().starts_with(&ignored.0))
}
