//! Objects that a plain sync would fail on, or wait for without end.

use crate::convert::kubernetes::{GroupKind, Object};
use crate::terraform::value::{Coercion, Formula, Type, Value};

/// For what may never turn Healthy, such as a claim that nothing mounts. Argo CD does not wait for
/// the last wave.
pub const LAST_WAVE: i64 = 1000;

/// Terraform replaces a Job whose pods change, since the server refuses to update it.
pub fn is_replaced_on_change(kind: &GroupKind) -> bool {
    kind.is("batch", "Job")
}

/// A bool, which may be unknown. Such an object reads Suspended, and never Healthy.
pub fn is_paused(object: &Object) -> Value {
    let switches =
        ["suspend", "paused"].into_iter().filter_map(|key| object.body.at(&["spec", key]));
    let mut switches = switches.filter(|switch| switch.ty() == Type::Bool);
    let Some(switch) = switches.next() else { return false.into() };
    match switch.formula() {
        Some(Formula::Coerce(Coercion::OmitZero, given)) => given.or_default(false.into()),
        _ => switch.or_default(false.into()),
    }
}
