//! The root Application: as a file to apply, and as a chart for Terraform to install.

use super::ChartType;
use super::Renderer;
use super::application::{Spec, fields, listed, own_value};
use super::charts::chart_yaml;
use super::helpers::REPLACING;
use super::templates::Document;
use super::values::{Flow, Home};
use crate::convert::argocd::HEALTH_PATCH;
use crate::convert::argocd::annotation;
use crate::convert::history::CarriedValue;
use crate::convert::layout::{self, APPS, BOOTSTRAP, EnvironmentFile, OWN_KEY};

use crate::convert::template::{self, Definitions, Shared, plain_yaml};
use crate::terraform::value::{Operation, Type, Value, json};

impl Renderer<'_> {
    pub(super) fn roots(&mut self, flow: &Flow) {
        for environment in &self.plan.environments {
            let name = environment.name.as_deref();
            let kinds =
                [EnvironmentFile::Values, EnvironmentFile::Terraform, EnvironmentFile::Inputs];
            let written = kinds.into_iter().map(|kind| kind.name(name)).filter(|file| {
                let path = layout::within(APPS, file);
                file != layout::VALUES_FILE
                    && (self.output.files.contains_key(&path)
                        || self.history.carried.files.contains(&path))
            });
            let root = self.root(listed(written.map(Value::from)), Value::NULL);
            let text = format!(
                "# `kubectl apply -f` this file to start everything.\n{}",
                plain_yaml(&root)
            );
            self.write(EnvironmentFile::Root.name(name), text);
        }
        self.write(layout::HEALTH_PATCH.into(), HEALTH_PATCH);
        self.bootstrap(flow);
    }

    fn root(&self, files: Value, values: Value) -> Value {
        let repository = &self.settings.repository;
        let name = Value::from(self.settings.root_name());
        let release_name = self.settings.name.as_str().into();
        let source = fields([
            ("repoURL", repository.url.as_str().into()),
            ("targetRevision", repository.revision.as_str().into()),
            ("path", self.in_repository(APPS).into()),
            (
                "helm",
                fields([("releaseName", release_name), ("valueFiles", files), ("values", values)]),
            ),
        ]);
        let namespace = self.settings.argocd_namespace.as_str().into();
        self.application(Spec {
            name,
            child: None,
            tunings: self.tunings_by_name(&self.settings.root_name()),
            sources: vec![source],
            namespace,
            create_namespace: false.into(),
            ignore_differences: Value::NULL,
        })
    }

    fn bootstrap(&mut self, flow: &Flow) {
        let variables = flow.at_home(&[Home::Terraform, Home::Required]).into_iter().collect();
        let mut passing = self.passing(flow, &variables, &flow.inputs.iter().collect());
        let carried = &self.history.carried;
        passing.inputs.extend(carried.inputs().map(Into::into));
        for (name, value) in carried.variables() {
            match value {
                CarriedValue::Chart => {}
                CarriedValue::Required => {
                    passing.written.remove(name);
                    passing.required.insert(name.clone());
                }
                CarriedValue::Terraform { default_keys } => {
                    let keys =
                        default_keys.as_ref().and_then(|it| json::decode(&it.to_string()).ok());
                    passing.written.insert(name.clone(), keys);
                }
            }
        }
        let (passed, replaces) = passing.values();
        let own = fields([(OWN_KEY, fields([("automated", own_value("automated"))]))]);
        let values = match passed {
            Some(passed) => {
                Value::call(Operation::Merge, Type::map(Type::Dynamic), vec![passed, own])
            }
            None => own,
        };
        let has_names = self.plan.first_environment().is_some();
        // Left out, it must not fall back on some other environment's values.
        let chosen = template::action(
            &template::Pipeline::atom(
                "required \"tf2argo.environment is required\" .Values.tf2argo.environment",
            ),
            Type::String,
        );
        let file = Value::text(["values-".into(), chosen, ".yaml".into()]);
        let mut body = self.root(listed(has_names.then_some(file)), template::embedded(values));
        if let Some(mark) = &carried.mark {
            let annotations = fields([(annotation::HANDOVER, mark.as_str().into())]);
            body = body.with(&["metadata", "annotations"], Some(annotations)).unwrap_or(body);
        }
        let documents: Vec<_> = self
            .plan
            .environments
            .keys()
            .map(|environment| Document::new(environment, body.clone()))
            .collect();
        let mut template =
            self.template(None, &documents, &Shared::default(), &mut Definitions::default());
        template.usage.helpers.extend(replaces.then_some(REPLACING));
        self.write_helpers(BOOTSTRAP, &template.usage, Vec::new());
        self.write(layout::template(BOOTSTRAP, "root"), template.text);
        self.write(
            layout::within(BOOTSTRAP, layout::CHART_FILE),
            chart_yaml(
                "bootstrap",
                "The root Application, for Terraform to install",
                ChartType::Application,
            ),
        );
        self.write(
            layout::within(BOOTSTRAP, layout::VALUES_FILE),
            include_str!("../../../templates/bootstrap-values.yaml"),
        );
    }
}
