//! Where one environment stands, and the one command that takes it further.

use serde::Serialize;

use super::live::Live;
use super::repository::Delivery;
use super::terraform::TerraformCommands;
use crate::base::files::path;
use crate::base::words::counted;
use crate::commands::console;
use crate::commands::handover::automate::is_automated;
use crate::convert::Conversion;
use crate::convert::history::UNNAMED_ENVIRONMENT;
use crate::convert::layout;
use crate::convert::plan::Environment;
use crate::project::Project;

/// In the order of a migration. The names are a contract with scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Errors,
    Stale,
    NotCommitted,
    NotPushed,
    NothingToMove,
    Converted,
    BootstrapWritten,
    Bootstrapped,
    HandedOver,
    LetGo,
    Adopted,
    AutomationWritten,
    Automated,
    Undoing,
    Undone,
    /// It has no answer without that environment's cluster.
    ClusterNotSeen,
}

#[derive(Debug, Serialize)]
pub struct Standing {
    pub stage: Stage,
    pub summary: String,
    /// For a shell, from the working directory.
    pub next: Option<String>,
}

fn standing(stage: Stage, summary: impl Into<String>, next: impl Into<Option<String>>) -> Standing {
    Standing { stage, summary: summary.into(), next: next.into() }
}

/// What all environments share.
pub struct Facts<'a> {
    pub project: &'a Project,
    pub conversion: &'a Conversion,
    pub terraform: TerraformCommands<'a>,
    /// The first error, or the first warning that would stop a handover, with its way forward.
    pub obstacle: Option<Standing>,
    pub commit: Option<String>,
    pub delivery: Delivery,
    /// Whether an undo's imports are there.
    pub has_imports: bool,
    /// What `adopt` and `status` need to reach the same cluster: nothing, or ` --context NAME`.
    pub context: String,
}

impl Facts<'_> {
    pub fn standing(&self, environment: &Environment, live: Option<&Live>) -> Standing {
        if let Some(obstacle) = &self.obstacle {
            return standing(obstacle.stage, &obstacle.summary, obstacle.next.clone());
        }
        let lock = &self.project.lock;
        if !lock.taken_back.is_empty() {
            let name = environment.name.as_deref().unwrap_or(UNNAMED_ENVIRONMENT);
            if lock.taken_back.contains_key(name) {
                let summary = if lock.taken_back.len() < self.conversion.plan.environments.len() {
                    "Argo CD has let go; the other environments come next"
                } else {
                    "Argo CD has let go; `undo` the other units that run its module next"
                };
                return standing(Stage::Undoing, summary, None);
            }
            let summary = "an undo has begun in another environment, and waits for this one";
            return standing(Stage::Undoing, summary, self.on_cluster("undo", environment));
        }
        if let Some(standing) = self.before_another_round(environment, live) {
            return standing;
        }
        if let Some(standing) = self.in_git() {
            return standing;
        }
        if !self.conversion.has_bootstrap() && lock.handed_over.is_empty() {
            return self.without_bootstrap(environment, live);
        }
        match live {
            Some(live) => self.in_cluster(environment, live),
            None => {
                let done = if lock.blocks.is_empty() { "the handover" } else { "the bootstrap" };
                let summary =
                    format!("{done} is in git; how far it has come is known only to its cluster");
                standing(Stage::ClusterNotSeen, summary, self.on_cluster("status", environment))
            }
        }
    }

    fn command(&self, name: &str) -> String {
        format!("tf2argo {name} -o {}", console::shown_as_word(&self.project.out))
    }

    fn on_cluster(&self, name: &str, environment: &Environment) -> String {
        format!("{}{}{}", self.command(name), flag_for(environment), self.context)
    }

    /// An automated root would sync a later round's Applications as soon as they are pushed.
    fn before_another_round(
        &self,
        environment: &Environment,
        live: Option<&Live>,
    ) -> Option<Standing> {
        if self.project.lock.blocks.is_empty() || !self.conversion.has_bootstrap() {
            return None;
        }
        let summary = "automation must be off before more is handed over, or Argo CD would sync it with hooks";
        let next = if is_automated(environment) {
            format!(
                "{} --automate=false{} --write",
                self.command("handover"),
                flag_for(environment)
            )
        } else if live.is_some_and(|live| live.automated) {
            self.terraform.apply(environment)
        } else {
            return None;
        };
        Some(standing(Stage::Automated, summary, next))
    }

    fn in_git(&self) -> Option<Standing> {
        if let Some(commit) = &self.commit {
            return Some(standing(
                Stage::NotCommitted,
                "there are changes that are not committed",
                commit.clone(),
            ));
        }
        let revision = &self.project.settings.repository.revision;
        let (summary, next) = match &self.delivery {
            Delivery::Arrived | Delivery::Unknown => return None,
            Delivery::Unpushed(next) => {
                ("the output is not pushed, and Argo CD reads it from git".to_owned(), next)
            }
            Delivery::Unmerged(next) => {
                (format!("Argo CD follows {revision}; merge this branch there first"), next)
            }
            Delivery::Behind(next) => {
                (format!("Argo CD follows {revision}, which has a newer output"), next)
            }
        };
        Some(standing(Stage::NotPushed, summary, next.clone()))
    }

    fn without_bootstrap(&self, environment: &Environment, live: Option<&Live>) -> Standing {
        if self.has_imports {
            let summary = "the handover is undone; once every environment has applied, delete tf2argo_imports.tf";
            return standing(Stage::Undone, summary, self.terraform.apply(environment));
        }
        if self.project.lock.blocks.is_empty() {
            return standing(
                Stage::NothingToMove,
                "every resource stays in Terraform; the output's README says why",
                None,
            );
        }
        match live {
            Some(live) if !live.has_argocd => standing(
                Stage::Converted,
                "converted, but this cluster has no Argo CD; install it first",
                None,
            ),
            Some(live) if live.has_health_check == Some(false) => {
                let summary = "converted; Argo CD lacks the health check that makes waves wait";
                standing(Stage::Converted, summary, self.health_patch())
            }
            _ => {
                let summary =
                    "converted; the bootstrap comes next, whose Applications sync nothing yet";
                standing(
                    Stage::Converted,
                    summary,
                    self.command("handover") + " --bootstrap-only --write",
                )
            }
        }
    }

    pub fn health_patch(&self) -> String {
        format!(
            "kubectl{} patch configmap argocd-cm --namespace {} --type merge --patch-file {}",
            self.context,
            self.project.settings.argocd_namespace,
            console::shown_as_word(&path::join(self.project.top(), layout::HEALTH_PATCH))
        )
    }

    fn in_cluster(&self, environment: &Environment, live: &Live) -> Standing {
        let lock = &self.project.lock;
        let apply = self.terraform.apply(environment);
        let adopt = self.on_cluster("adopt", environment);
        if live.root.is_none() && !lock.blocks.is_empty() {
            let summary = "the bootstrap is not applied; the plan must add it and nothing else";
            return standing(Stage::BootstrapWritten, summary, apply);
        }
        if !lock.blocks.is_empty() {
            let others = if self.conversion.plan.environments.len() > 1 {
                ". The handover is for all environments, so run the dry run in each of them first"
            } else {
                ""
            };
            let summary = format!(
                "the bootstrap is applied; if Argo CD would alter nothing, Terraform can let go{others}"
            );
            let next = format!("{adopt} --dry-run && {} --write", self.command("handover"));
            return standing(Stage::Bootstrapped, summary, next);
        }
        if live.root.is_none() || live.terraform_has_let_go == Some(false) {
            return standing(
                Stage::HandedOver,
                "Terraform has not let go yet; the plan must destroy nothing",
                apply,
            );
        }
        let waiting = live.applications.iter().filter(|it| !it.adopted).count();
        if (waiting > 0 || live.applications.is_empty()) && !live.automated {
            let what = if waiting == 0 {
                "the Applications".to_owned()
            } else {
                counted(waiting, "Application")
            };
            if live.terraform_has_let_go.is_none() {
                let summary = format!("Argo CD has yet to adopt {what}, once Terraform has let go");
                return standing(Stage::HandedOver, summary, format!("{apply} && {adopt}"));
            }
            return standing(
                Stage::LetGo,
                format!("Terraform has let go; Argo CD has yet to adopt {what}"),
                adopt,
            );
        }
        match (live.automated, is_automated(environment)) {
            (false, false) => {
                let next = format!(
                    "{} --automate{} --write",
                    self.command("handover"),
                    flag_for(environment)
                );
                standing(
                    Stage::Adopted,
                    "everything is adopted, but Argo CD does not sync by itself yet",
                    next,
                )
            }
            (false, true) => {
                standing(Stage::AutomationWritten, "automation is set, but not applied", apply)
            }
            (true, _)
                if live
                    .root
                    .iter()
                    .chain(&live.applications)
                    .all(super::live::ApplicationState::is_well) =>
            {
                standing(Stage::Automated, "done: Argo CD runs everything", None)
            }
            (true, _) => standing(
                Stage::Automated,
                "Argo CD runs everything, but not all is Synced and Healthy yet",
                None,
            ),
        }
    }
}

fn flag_for(environment: &Environment) -> String {
    environment.name.as_ref().map(|name| format!(" --env {name}")).unwrap_or_default()
}
