//! Carries what was handed over into each later conversion.
//!
//! A handed-over chart or Application is the user's. So are the values of the App-of-Apps, below
//! which a later round keeps its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value as Json;

use super::lock::{Lock, LockedObject};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::convert::Conversion;
use crate::convert::emit::{File, Ownership};
use crate::convert::plan::{IgnoreDifferences, Settings, Status};

const MARKER: &str = "# tf2argo writes what follows, for resources that are not handed over yet.\n";
const SCHEMA: &str = "apps/values.schema.json";
const HELPERS: &str = "apps/templates/_helpers.tpl";

impl Lock {
    /// Adds the user's files to a conversion, and refuses what Argo CD has been given already.
    pub(super) fn carry_into(&self, conversion: &mut Conversion, out: &str) {
        if self.carried.is_empty() || conversion.is_void {
            return;
        }
        conversion.diagnostics.extend(self.repeats(conversion));
        let files = &mut conversion.rendered.files;
        if self.carried.files.contains(HELPERS)
            && let Some(helpers) = files.remove(HELPERS)
        {
            let round = self.carried.rounds + 1;
            files.insert(format!("apps/templates/_helpers-{round}.tpl"), helpers);
        }
        for name in &self.carried.files {
            let (generated, own) = (files.remove(name), fs::read(path::join(out, name)));
            // What the user has deleted stays deleted.
            let Ok(own) = own else { continue };
            let shared = is_shared(name).then(|| {
                let generated = generated.as_ref().map_or(&[][..], |file| &file.bytes);
                let (own, generated) =
                    (str::from_utf8(&own).ok()?, str::from_utf8(generated).ok()?);
                match name.as_str() {
                    SCHEMA => self.extended_schema(own, generated),
                    _ => Some(self.extended_values(own, generated)),
                }
            });
            let (bytes, ownership) = match shared.flatten() {
                Some(text) => (text.into_bytes(), Ownership::Shared),
                None => (own, Ownership::User),
            };
            files.insert(name.clone(), File { bytes, ownership, block: None });
        }
    }

    fn repeats(&self, Conversion { plan, .. }: &Conversion) -> Vec<Diagnostic> {
        let identity = |object: &LockedObject| (object.environment.clone(), object.title());
        let objects = self.handed_over.values().flat_map(|block| &block.objects);
        let homes: BTreeMap<_, _> = objects.map(|it| (identity(it), &it.application)).collect();
        let repeats = plan.blocks.iter().filter_map(|block| {
            let message = if self.handed_over.contains_key(&block.address) {
                "a resource at this address was handed over".to_owned()
            } else {
                LockedObject::all_of(plan, block).iter().find_map(|object| {
                    // The Applications of another cluster end in its alias.
                    let home = homes.get(&identity(object))?;
                    home.ends_with(&block.cluster.suffix()).then(|| {
                        format!("{} was handed over to the Application `{home}`", object.title())
                    })
                })?
            };
            let hint = "to undo a handover, restore the output folder from git as well; to take \
                        one resource back, delete it from `handed_over` in tf2argo.lock";
            let error = Diagnostic::error(Code::Handover, message).hint(hint);
            Some(error.at(block.header).within(&block.address))
        });
        repeats.collect()
    }

    /// The user's part, then each generated entry that it lacks.
    fn extended_values(&self, own: &str, generated: &str) -> String {
        let (before, after) = own.split_once(MARKER.trim_end()).unzip();
        let kept = before.unwrap_or(own);
        let taken: BTreeSet<&str> = kept.lines().filter_map(top_level_key).collect();
        let is_new = |key: &str| !taken.contains(key) && !self.carried.values.contains_key(key);
        let (mut added, mut comments, mut is_adding) = (String::new(), String::new(), false);
        for line in generated.split_inclusive('\n') {
            if let Some(key) = top_level_key(line) {
                is_adding = is_new(key);
                added.extend(is_adding.then_some(comments.as_str()));
                comments.clear();
            } else if line.starts_with('#') {
                is_adding = false;
                comments.push_str(line);
            } else if line.trim().is_empty() {
                comments.clear();
            }
            added.extend(is_adding.then_some(line));
        }
        if added.is_empty() && after.is_none() {
            return own.to_owned();
        }
        let lines = kept.split_inclusive('\n').filter(|line| line.trim_end() != "{}");
        let mut text: String = lines.collect();
        text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
        if added.is_empty() { text } else { text + MARKER + &added }
    }

    /// The user's schema, with the generated properties that were not handed over.
    fn extended_schema(&self, own: &str, generated: &str) -> Option<String> {
        let old: Json = serde_json::from_str(own).ok()?;
        let (mut new, generated): (_, Json) = (old.clone(), serde_json::from_str(generated).ok()?);
        let properties = new.get_mut("properties")?.as_object_mut()?;
        for (key, schema) in generated.get("properties")?.as_object()? {
            let inputs = properties.get_mut(key).and_then(|it| it.get_mut("properties"));
            match inputs.and_then(Json::as_object_mut).filter(|_| key == "inputs") {
                Some(inputs) => inputs.extend(schema.get("properties")?.as_object()?.clone()),
                None if self.carried.values.contains_key(key) => {}
                None => drop(properties.insert(key.clone(), schema.clone())),
            }
        }
        Some(if new == old { own.to_owned() } else { format!("{new:#}\n") })
    }
}

fn top_level_key(line: &str) -> Option<&str> {
    let key = line.split_once(':').filter(|_| !line.starts_with([' ', '#', '-', '{']))?.0;
    Some(key.trim_matches(['"', '\'']))
}

fn is_shared(path: &str) -> bool {
    path.starts_with("apps/values") || path.starts_with("apps/terraform-")
}

fn is_handed_over(path: &str) -> bool {
    let folders = ["charts/", "releases/", "local-charts/", "apps/templates/", "apps/inputs"];
    is_shared(path) || folders.iter().any(|folder| path.starts_with(folder))
}

impl Lock {
    /// Records that every converted block has left Terraform. Gives the new text of each values
    /// file whose generated part now becomes the user's.
    pub fn hand_over(
        &mut self,
        conversion: &Conversion,
        settings: &Settings,
    ) -> BTreeMap<String, Vec<u8>> {
        let (Conversion { plan, rendered, .. }, carried) = (conversion, &mut self.carried);
        let moved = plan.blocks.iter().filter(|block| block.status == Status::Converted);
        carried.instances.extend(moved.flat_map(|block| &block.addresses).cloned());
        carried.environments = plan.environments.iter().filter_map(|it| it.name.clone()).collect();
        carried.rounds += 1;
        let objects = self.blocks.values().flat_map(|block| &block.objects);
        carried.applications.extend(objects.map(|object| object.application.clone()));
        carried.applications.extend(plan.applications.iter().map(|it| it.label.clone()));
        let rules = settings.ignore_differences.iter();
        let applied =
            rules.filter(|rule| plan.applications.iter().any(|it| it.label == rule.application));
        carried.ignored.extend(applied.map(IgnoreDifferences::summary));
        for value in &rendered.values {
            carried.values.entry(value.key.clone()).or_insert_with(|| value.carried(plan));
        }
        carried.files.extend(rendered.files.keys().filter(|path| is_handed_over(path)).cloned());
        self.files.retain(|path, _| !is_handed_over(path));
        self.handed_over.append(&mut self.blocks);
        let shared = rendered.files.iter().filter(|(_, file)| file.ownership == Ownership::Shared);
        let unmarked = shared.filter_map(|(path, file)| {
            let (own, added) = str::from_utf8(&file.bytes).ok()?.split_once(MARKER)?;
            Some((path.clone(), [own, added].concat().into_bytes()))
        });
        unmarked.collect()
    }
}
