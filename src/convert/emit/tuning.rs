//! What the settings and the findings in a chart add to an Application.

use super::Renderer;
use super::application::{fields, listed};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::{SyncOption, annotation};
use crate::convert::inspection::{End, Finding, STAND_IN};
use crate::convert::plan::{ApplicationSettings, Block, Member, ReleaseChart};
use crate::convert::providers::Family;
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Formula, Type, Value};

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Tuning {
    pub settings: ApplicationSettings,
    /// Entries of `ignoreDifferences`.
    pub ignored: Vec<Value>,
}

/// One template may give several Applications, each tuned in its own way.
#[derive(Default)]
pub(super) struct Tunings {
    /// Each with the condition under which it holds.
    particular: Vec<(Value, Tuning)>,
    otherwise: Tuning,
}

impl Tunings {
    /// A part of the Application.
    pub fn choose(&self, part: impl Fn(&Tuning) -> Value) -> Value {
        let usual = part(&self.otherwise);
        let mut chosen = usual.clone();
        for (condition, tuning) in self.particular.iter().rev() {
            let own = part(tuning);
            if own != usual {
                chosen = Value::choice(condition.clone(), own, chosen);
            }
        }
        chosen
    }

    fn all(&self) -> impl Iterator<Item = &Tuning> {
        self.particular.iter().map(|(_, tuning)| tuning).chain([&self.otherwise])
    }

    /// The entries of `ignoreDifferences`: a list, or null.
    pub fn ignored(&self) -> Value {
        if self.all().all(|it| it.ignored.is_empty()) {
            return Value::NULL;
        }
        self.choose(|it| Value::tuple(it.ignored.clone()))
    }

    /// The entries of the labels or annotations.
    pub fn entries(
        &self,
        map: fn(&ApplicationSettings) -> &SortedMap<String, String>,
    ) -> Vec<(String, Value)> {
        let keys: SortedSet<&String> = self.all().flat_map(|it| map(&it.settings).keys()).collect();
        let value = |key: &String| {
            self.choose(|it| {
                map(&it.settings).get(key).map_or(Value::NULL, |text| text.as_str().into())
            })
        };
        keys.into_iter().map(|key| (key.clone(), value(key))).collect()
    }

    /// `generated` has each option with the condition under which it is set.
    pub fn sync_options(&self, generated: &[(SyncOption, Value)]) -> Value {
        let mut options = Vec::new();
        for (option, condition) in generated {
            options.push(self.choose(|tuning| {
                if tuning.sets(*option) {
                    return Value::NULL;
                }
                Value::conditional(condition.clone(), option.as_str().into(), Value::NULL)
            }));
        }
        let given: SortedSet<&String> =
            self.all().flat_map(|it| &it.settings.sync_options).collect();
        for option in given {
            let is_set = |tuning: &Tuning| tuning.settings.sync_options.contains(option);
            options.push(
                self.choose(|it| if is_set(it) { option.as_str().into() } else { Value::NULL }),
            );
        }
        listed(options)
    }
}

impl Tuning {
    /// Whether the option is given, or its opposite.
    fn sets(&self, option: SyncOption) -> bool {
        self.settings
            .sync_options
            .iter()
            .any(|given| given == option.as_str() || *given == option.negated())
    }

    fn repair(&mut self, chart: &ReleaseChart) {
        for finding in &chart.facts.findings {
            match finding.risk.end() {
                End::Ignored => self.ignored.push(ignore_entry(finding)),
                End::ServerSide if !self.sets(SyncOption::ServerSideApply) => {
                    self.settings.sync_options.push(SyncOption::ServerSideApply.to_string());
                }
                End::ServerSide | End::Kept | End::Warned => {}
            }
        }
        if chart.leaves_crds {
            self.settings.skip_crds.get_or_insert(true);
        }
    }

    /// Adds the annotations that follow from the rest.
    fn annotate(&mut self) {
        let ApplicationSettings { annotations, accept, sync_options, .. } = &mut self.settings;
        if sync_options.iter().any(|option| option == SyncOption::ServerSideApply.as_str()) {
            annotations
                .entry(annotation::COMPARE_OPTIONS.to_owned())
                .or_insert_with(|| annotation::SERVER_SIDE_DIFF.to_owned());
        }
        if !accept.is_empty() {
            let names: Vec<String> = accept.iter().map(ToString::to_string).collect();
            annotations.insert(annotation::ACCEPT.to_owned(), names.join(","));
        }
    }
}

fn ignore_entry(finding: &Finding) -> Value {
    let name =
        if finding.name.contains(STAND_IN) { Value::NULL } else { finding.name.as_str().into() };
    fields([
        ("group", finding.group.as_str().into()),
        ("kind", finding.kind.as_str().into()),
        ("name", name),
        ("jsonPointers", listed(finding.fields.iter().map(|it| it.as_str().into()))),
    ])
}

impl Renderer<'_> {
    fn tuning(&self, keys: &[String]) -> Tuning {
        Tuning { settings: ApplicationSettings::of(keys, self.settings), ignored: Vec::new() }
    }

    /// Of the root, or of a chart of objects.
    pub(super) fn tunings_by_name(&self, name: &str) -> Tunings {
        let mut otherwise = self.tuning(&[name.to_owned()]);
        otherwise.annotate();
        Tunings { particular: Vec::new(), otherwise }
    }

    pub(super) fn release_tunings(&self, block: &Block, template: &Member) -> Tunings {
        let finished = |mut tuning: Tuning| {
            if block.prevent_destroy {
                // The root then leaves the Application, as Terraform refused to destroy the release.
                let options = SyncOption::joined(&[SyncOption::NoPrune, SyncOption::NoDelete]);
                tuning
                    .settings
                    .annotations
                    .entry(annotation::SYNC_OPTIONS.to_owned())
                    .or_insert(options);
            }
            tuning.annotate();
            tuning
        };
        let name = self.schedule.generated_name(template);
        let mut particular = Vec::new();
        for instance in &block.instances {
            if instance.environment != template.environment
                || !template.address.stands_for(&instance.address)
            {
                continue;
            }
            let Some(chart) = block.chart_of(instance) else { continue };
            let mut tuning = Tuning { settings: chart.settings.clone(), ignored: Vec::new() };
            tuning.repair(chart);
            let test = Formula::Binary(
                BinaryOperator::Equal,
                name.clone(),
                self.schedule.generated_name(instance),
            );
            particular.push((Value::unknown(Type::Bool, test), finished(tuning)));
        }
        let is_looped = name.reach().has_free_loop;
        if !is_looped && let Some((_, only)) = particular.pop() {
            return Tunings { particular: Vec::new(), otherwise: only };
        }
        let keys =
            [self.schedule.application_of(template).label.clone(), block.address.to_string()];
        let otherwise = finished(self.tuning(&keys));
        Tunings { particular, otherwise }
    }

    /// Warns of each table below `applications` that nothing reads.
    pub(super) fn warn_of_idle_settings(&mut self) {
        if self.settings.applications.is_empty() {
            return;
        }
        let mut known: SortedSet<String> = self.history.carried.applications.clone();
        known.insert(self.settings.root_name());
        known.extend(self.history.handed_over.keys().map(ToString::to_string));
        known.extend(self.history.carried.instances.iter().map(ToString::to_string));
        known.extend(self.schedule.applications.iter().map(|child| child.label.clone()));
        for block in &self.plan.blocks {
            if Family::of(block.name()) == Some(Family::Release) {
                known.insert(block.address.to_string());
            }
            known.extend(block.charts.iter().flat_map(|chart| chart.keys.clone()));
        }
        for key in self.settings.applications.keys().filter(|key| !known.contains(*key)) {
            let suggestion = did_you_mean(key, known.iter().map(String::as_str));
            let message = format!(
                "`applications` names `{key}`, which is no Application that is generated{suggestion}"
            );
            let hint = "name it as it is generated, or by the address of its release";
            self.diagnostics.push(Diagnostic::warning(Code::Settings, message).hint(hint));
        }
    }
}
