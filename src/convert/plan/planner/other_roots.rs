//! What a root keeps for the others of its output, and what it tells them.

use super::Planner;
use crate::convert::kubernetes::{Object, is_built_in};
use crate::convert::plan::keep::Foundations;
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::{Payload, Plan, Status};
use crate::convert::providers::release;
use crate::convert::roots::{Footprint, NamespaceMark};

impl Planner<'_, '_> {
    pub(super) fn keep_for_other_roots(&mut self, given: &Pass) {
        let others = &self.input.history.others;
        for (id, status) in self.statuses.iter_mut_enumerated() {
            let mut objects = given.blocks[id].iter().filter_map(Lowered::object);
            let hold =
                others.hold_on_everything().or_else(|| objects.find_map(|it| others.hold_on(it)));
            if let Some(keep) = hold
                && *status == Status::Converted
            {
                *status = Status::Kept(keep);
            }
        }
    }

    pub(super) fn describe_for_other_roots(&self, given: &Pass, plan: &mut Plan) {
        let footprint = &mut plan.footprint;
        let mut foundations = Foundations::default();
        for (id, block) in given.blocks.iter_enumerated() {
            let is_kept = matches!(self.statuses[id], Status::Kept(_));
            for lowered in block {
                plan.definitions.extend_from_slice(lowered.definitions());
                if let Ok(payload) = &lowered.outcome {
                    note(payload, footprint);
                }
                if is_kept {
                    foundations.add(lowered);
                    footprint.installs_argocd |= release::is_argocd(&lowered.arguments);
                    footprint.starts_cluster |= release::is_foundation(&lowered.arguments);
                }
            }
        }
        footprint.makes.kinds.extend(plan.definitions.iter().filter_map(Object::defined_kind));
        for namespace in foundations.namespaces().filter(|name| !name.is_null()) {
            match NamespaceMark::of(namespace) {
                Some(mark) => drop(footprint.needed.namespaces.insert(mark)),
                None => footprint.needs_unknown_namespace = true,
            }
        }
        footprint.needed.kinds.extend(foundations.kinds().filter(|it| !is_built_in(it)).cloned());
        plan.foreign_words = self.foreign.values().flat_map(|it| &it.words).cloned().collect();
        footprint.needs_unknown_namespace |= !self.foreign.is_empty();
        plan.kept_kinds.extend(self.input.history.others.definitions.keys().cloned());
    }
}

fn note(payload: &Payload, footprint: &mut Footprint) {
    footprint.uses.namespaces.extend(payload.namespace().and_then(NamespaceMark::of));
    match payload {
        Payload::Release(release) => {
            footprint.makes.kinds.extend(release.brings.iter().cloned());
        }
        Payload::Object(object) => {
            let kind = object.group_kind();
            if kind.is("", "Namespace") {
                footprint.makes.namespaces.extend(object.name().and_then(NamespaceMark::of));
            } else if !is_built_in(&kind) {
                footprint.uses.kinds.insert(kind);
            }
        }
    }
}
