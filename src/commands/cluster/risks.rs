//! Which findings in a chart its Application has not dealt with.

use super::forecast::Outcome;
use super::installation::Installation;
use super::report::{MANAGED_NAMESPACE, acceptance};
use super::survey::{Child, Subject};
use crate::base::sorted::SortedMap;
use crate::convert::argocd::{Application, INSTANCE_LABEL, SyncOption};
use crate::convert::inspection::{End, Facts, Finding, Risk};
use crate::convert::kubernetes::change::Side;
use crate::convert::kubernetes::{GroupKind, Identity};

#[derive(Default)]
pub struct Risks {
    /// Something would be lost, and no setting prevents it.
    pub dangers: Vec<Finding>,
    /// A setting that the Application lacks would prevent it.
    pub repairs: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Whether earlier Applications install all that is in its `crds/`.
    pub should_skip_crds: bool,
}

impl Risks {
    pub(super) fn of(facts: Facts, subject: &Subject) -> Self {
        let application = &subject.application;
        let mut risks = Self::default();
        for finding in facts.findings {
            let object = Identity::new(
                GroupKind::new(&finding.group, &finding.kind),
                None,
                finding.name.clone(),
            );
            let ignored = subject.ignored(&object);
            let is_ignored = !finding.fields.is_empty()
                && finding.fields.iter().all(|field| ignored.covers(field));
            let keeps_no_copy = [SyncOption::ServerSideApply, SyncOption::Replace];
            match finding.risk.end() {
                // The live settings of Argo CD decide that.
                _ if finding.risk == Risk::ExcludedKind => {}
                End::Ignored | End::Kept if is_ignored => {}
                End::ServerSide if keeps_no_copy.iter().any(|it| application.has_option(*it)) => {}
                _ => risks.add(finding, application),
            }
        }
        risks
    }

    fn add(&mut self, finding: Finding, application: &Application) {
        if application.accepts(&finding.risk.to_string()) {
            return;
        }
        match finding.risk.end() {
            End::Kept => self.dangers.push(finding),
            End::Ignored | End::ServerSide => self.repairs.push(finding),
            End::Warned => self.warnings.push(finding),
        }
    }
}

impl Child {
    /// Whether nothing would be lost, now or at a later sync.
    pub fn is_safe(&self) -> bool {
        self.risks.dangers.is_empty()
            && self.risks.repairs.is_empty()
            && !self.application.manages_namespace()
    }

    /// Why `adopt` must not sync it.
    pub fn obstacles(&self) -> Vec<String> {
        let name = self.application.name();
        let mut obstacles = Vec::new();
        for object in &self.findings {
            let harm = match object.forecast.outcome {
                Outcome::Failed => Some("fail at"),
                _ => object.hazard().map(|hazard| hazard.harm),
            };
            obstacles.extend(
                harm.map(|harm| format!("syncing {name} would {harm} {}", object.identity)),
            );
        }
        for finding in &self.risks.dangers {
            obstacles.push(format!("in {name}, {finding}"));
        }
        for finding in self.first_sync_dangers() {
            obstacles.push(format!("in {name}, {finding}; {}", acceptance(finding.risk, name)));
        }
        obstacles.extend(self.unreported_repairs().map(|finding| format!("in {name}, {finding}")));
        if self.application.manages_namespace() {
            obstacles.push(format!("in {name}, {MANAGED_NAMESPACE}"));
        }
        obstacles
    }

    /// The repairs that no object's own generated fields tell of.
    pub(super) fn unreported_repairs(&self) -> impl Iterator<Item = &Finding> {
        self.risks.repairs.iter().filter(|finding| {
            let mut objects = self.findings.iter().filter(|it| finding.is_about(&it.identity));
            objects.all(|object| object.generated.is_empty())
        })
    }

    /// What is a plain change later, but must not come with the first sync.
    fn first_sync_dangers(&self) -> Vec<Finding> {
        let mut found = Vec::new();
        for object in &self.findings {
            let kind = &object.identity.kind;
            let risk = match object.forecast.outcome {
                Outcome::Create if kind.is("batch", "Job") => Risk::NewJob,
                Outcome::Change if kind.is("", "Namespace") => Risk::NamespaceChange,
                _ => continue,
            };
            if !self.application.accepts(&risk.to_string()) {
                found.push(Finding::new(risk, &object.identity));
            }
        }
        found
    }

    /// Adds what only the cluster tells. The forecasts must be there.
    pub(super) fn add_live_risks(&mut self, argocd: &Installation) {
        let label = format!("/metadata/labels/{}", INSTANCE_LABEL.replace('/', "~1"));
        for object in &self.findings {
            if argocd.excludes(&object.identity.kind, self.application.server()) {
                self.risks
                    .add(Finding::new(Risk::ExcludedKind, &object.identity), &self.application);
            }
            let mut changes = object.forecast.changes.iter();
            let is_relabelled = changes.any(|it| it.pointer == label && it.before != Side::Absent);
            if is_relabelled && argocd.tracking_label.as_deref() == Some(INSTANCE_LABEL) {
                self.risks
                    .add(Finding::new(Risk::InstanceLabel, &object.identity), &self.application);
            }
        }
    }
}

/// Finds the objects that two Applications would apply. A template's claim comes before that of
/// a `crds/` folder, and else the earlier Application's.
pub(super) fn add_shared_objects(children: &mut [Child]) {
    let mut owners: SortedMap<(Option<String>, Identity), usize> = SortedMap::new();
    let place = |child: &Child, object: &Identity| {
        (child.application.other_cluster().map(str::to_owned), object.clone())
    };
    for from_crds_folder in [false, true] {
        for (position, child) in children.iter().enumerate() {
            for object in
                child.findings.iter().filter(|it| it.is_in_crds_folder == from_crds_folder)
            {
                owners.entry(place(child, &object.identity)).or_insert(position);
            }
        }
    }
    for (position, child) in children.iter_mut().enumerate() {
        let is_shared = |object: &Identity| owners[&place(child, object)] != position;
        let shared: Vec<_> = child.findings.iter().filter(|it| is_shared(&it.identity)).collect();
        let Some(first) = shared.first() else { continue };
        let in_folder = child.findings.iter().filter(|it| it.is_in_crds_folder).count();
        let should_skip = in_folder == shared.len() && shared.iter().all(|it| it.is_in_crds_folder);
        let finding = Finding::new(Risk::SharedObject, &first.identity);
        if should_skip {
            child.risks.should_skip_crds = true;
            child.risks.repairs.push(finding);
        } else {
            child.risks.add(finding, &child.application);
        }
    }
}
