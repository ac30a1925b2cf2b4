//! `verify --fix`: writes each Application's fix where that Application is described.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::template_edit;
use crate::base::json::items;
use crate::base::shell;
use crate::base::sorted::SortedMap;
use crate::commands::cluster::Site;
use crate::commands::cluster::fix::Fix;
use crate::commands::console::shown;
use crate::commands::convert::take_turn;
use crate::convert::argocd::{Application, SyncOption};
use crate::convert::layout::{self, APPS};
use crate::project::{Invocation, Project, SETTINGS_FILE, SettingsEdit, Transaction};

/// Gives what to tell the user. It writes all of the fixes, or none.
pub fn write(site: &Site, fixes: &[Fix]) -> Result<String> {
    if fixes.is_empty() {
        return Ok("No setting would help, so nothing was written.".to_owned());
    }
    let out = &site.folder.path;
    let mut turn = take_turn(out)?;
    let project = Project::open(Invocation { out: out.clone(), ..Invocation::default() })?;
    let children = site.children_in(&site.folder)?;
    let mut settings = SettingsEdit::of(&project)?;
    let mut templates = SortedMap::new();
    let mut needs_conversion = false;
    for fix in fixes {
        let own = children.iter().find(|child| child.body["metadata"]["name"] == *fix.application);
        let file = &own.with_context(|| format!("{} is no longer rendered", fix.application))?.file;
        let name = layout::within(APPS, file.split_once('/').map_or(file, |(_, inner)| inner));
        if !project.lock.carried.files.contains(&name) {
            add_to_settings(&mut settings, fix)?;
            needs_conversion = true;
            continue;
        }
        let by_hand = || {
            format!(
                "cannot edit {name}, so nothing was written; give {} the settings above by hand",
                fix.application
            )
        };
        let is_alone = children.iter().filter(|child| child.file == *file).count() == 1;
        let old = match templates.remove(&name) {
            Some(edited) => edited,
            None => fs::read_to_string(out.join(&name)).with_context(by_hand)?,
        };
        let edit = || {
            ensure!(
                is_alone || !fix.applies_server_side && !fix.skips_crds,
                "it gives other Applications too"
            );
            let new = template_edit::edited(&old, fix)?;
            confirm(site, &name, &new, fix).map(|()| new)
        };
        let new = edit().with_context(by_hand)?;
        templates.insert(name, new);
    }

    let mut transaction = Transaction::new(&project);
    let mut written: Vec<String> = templates.keys().cloned().collect();
    for (name, text) in templates {
        transaction.set_output(&name, Some(text.into_bytes()))?;
    }
    if settings.has_changed() {
        written.push(SETTINGS_FILE.to_owned());
        transaction.set_output(SETTINGS_FILE, Some(settings.text().into_bytes()))?;
    }
    transaction.commit(&mut turn)?;
    let out = shown(&project.out);
    let convert = if needs_conversion {
        format!("run `tf2argo convert -o {}`, ", shell::word(&out))
    } else {
        String::new()
    };
    let done = if written.is_empty() {
        "The settings are there already".to_owned()
    } else {
        format!("Wrote {} in {out}", written.join(" and "))
    };
    Ok(format!("{done}.\nNext: {convert}commit and push."))
}

fn add_to_settings(settings: &mut SettingsEdit<'_>, fix: &Fix) -> Result<()> {
    for rule in &fix.ignored {
        settings.ignore(rule)?;
    }
    if fix.applies_server_side {
        settings.add_sync_option(&fix.application, SyncOption::ServerSideApply)?;
    }
    if fix.skips_crds {
        settings.skip_crds(&fix.application)?;
    }
    Ok(())
}

/// The file is the user's, and may have any shape. So the edit counts only if it renders as meant.
fn confirm(site: &Site, name: &str, text: &str, fix: &Fix) -> Result<()> {
    let find = |folder| -> Result<Application> {
        let mut children = site.children_in(folder)?.into_iter().map(|it| Application(it.body));
        children.find(|it| it.name() == fix.application).context("the Application is gone")
    };
    let (copy, _guard) = site.folder.with_root_file(name, text)?;
    let before = find(&site.folder)?;
    let after = find(&copy)?;
    let rules = |it: &Application| items(&it.0["spec"]["ignoreDifferences"]).to_vec();
    let has_all = |new: &[Json], old: &[Json]| old.iter().all(|item| new.contains(item));
    let new_rules: Vec<Json> = fix.ignored.iter().map(template_edit::entry).collect();
    let is_as_meant = has_all(&rules(&after), &[rules(&before), new_rules].concat())
        && has_all(after.sync_options(), before.sync_options())
        && template_edit::options(fix).iter().all(|option| after.has_option(*option))
        && (!fix.skips_crds || after.chart_source()["helm"]["skipCrds"] == true)
        && !after.manages_namespace()
        && untouched(&before) == untouched(&after);
    ensure!(is_as_meant, "it has a shape in which the edit does not take effect");
    Ok(())
}

/// All that no fix changes.
fn untouched(application: &Application) -> Json {
    let spec = &application.0["spec"];
    let policy = &spec["syncPolicy"];
    serde_json::json!([
        spec["destination"],
        spec["project"],
        policy["automated"],
        policy["retry"],
        application.values(),
        application.wave()
    ])
}
