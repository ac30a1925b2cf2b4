//! An object as it is once a patch has been applied to it.

use crate::convert::kubernetes::Object;
use crate::convert::providers::Keep;
use crate::terraform::value::{Path, PathStep, Value};

/// Why a patch cannot be made a part of its object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Misfit {
    /// The keys of one of the two are not known, or it is not known when both exist.
    Unknown,
    Conflict,
    NoContainer,
    Ignored,
    /// The order of the variables depends on which patch Terraform happened to apply first.
    SecondEnv,
}

impl Misfit {
    pub fn keep(self) -> Keep {
        let cause = match self {
            Self::Unknown => "what it changes in its object is known only when Terraform runs",
            Self::Conflict => "it sets a key that its object, or another patch, sets too",
            Self::NoContainer => "its object has no container of that name",
            Self::Ignored => "its object ignores changes to all that is around its keys",
            Self::SecondEnv => "another patch adds variables to the same object",
        };
        Keep::new(cause, "make the change in the resource that defines the object")
    }
}

pub fn fold(whole: &Object, patch: &Object) -> Result<Object, Misfit> {
    let mut added = patch.clone();
    for keys in [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]]
    {
        added.set(keys, None);
    }
    let mut folder = Folder { whole, changed: Vec::new() };
    let body = folder.merged(&whole.body, &added.body, &Path::default())?;
    let mut folded = whole.clone();
    folded.body = body;
    folded.ignored = folder.still_ignored()?;
    Ok(folded)
}

struct Folder<'a> {
    whole: &'a Object,
    /// The entries and the variables that the patch sets.
    changed: Vec<Path>,
}

impl Folder<'_> {
    fn merged(&mut self, own: &Value, added: &Value, path: &Path) -> Result<Value, Misfit> {
        if added.ty().is_primitive() {
            let is_overridden = self.whole.ignored.iter().any(|pattern| covers(pattern, path));
            if !own.is_null() && own != added && !is_overridden {
                return Err(Misfit::Conflict);
            }
            self.changed.push(path.clone());
            return Ok(added.clone());
        }
        if let Some(items) = added.as_items() {
            return self.merged_by_name(own, items, path);
        }
        let mut merged = own.clone();
        for (key, part) in &added.as_mapping().ok_or(Misfit::Unknown)?.entries {
            let old = own.get(key).cloned().unwrap_or(Value::NULL);
            let part = self.merged(&old, part, &path.join(key))?;
            merged = merged.with(&[key], Some(part)).ok_or(Misfit::Unknown)?;
        }
        Ok(merged)
    }

    /// Containers, which must exist, or their variables, which come after those that do.
    fn merged_by_name(
        &mut self,
        own: &Value,
        added: &[Value],
        path: &Path,
    ) -> Result<Value, Misfit> {
        let mut items = match own.as_items() {
            Some(items) => items.to_vec(),
            None if own.is_null() => Vec::new(),
            None => return Err(Misfit::Unknown),
        };
        let name_of = |item: &Value| item.get("name").cloned().ok_or(Misfit::Unknown);
        for item in added {
            let names = items.iter().map(name_of).collect::<Result<Vec<_>, _>>()?;
            let name = name_of(item)?;
            match (names.iter().position(|own| *own == name), item.get("env")) {
                (Some(at), Some(variables)) => {
                    let own = items[at].get("env").cloned().unwrap_or(Value::NULL);
                    let merged = self.merged(&own, variables, &path.join(at).join("env"))?;
                    items[at] = items[at].with(&["env"], Some(merged)).ok_or(Misfit::Unknown)?;
                }
                (Some(_), None) => return Err(Misfit::Conflict),
                (None, _) if !names.iter().chain([&name]).all(Value::is_wholly_known) => {
                    return Err(Misfit::Unknown);
                }
                (None, Some(_)) => return Err(Misfit::NoContainer),
                (None, None) => {
                    self.changed.push(path.join(items.len()));
                    items.push(item.clone());
                }
            }
        }
        Ok(Value::tuple(items).sensitive_if(own.is_sensitive()))
    }

    /// An object ignores a map so that the patch may have its way. Now the patch's keys must sync.
    fn still_ignored(&self) -> Result<Vec<Path>, Misfit> {
        let mut ignored = Vec::new();
        for pattern in &self.whole.ignored {
            let Some(changed) = self.changed.iter().find(|path| covers(pattern, path)) else {
                ignored.push(pattern.clone());
                continue;
            };
            if !pattern.is_single() || pattern.0.len() + 1 < changed.0.len() {
                return Err(Misfit::Ignored);
            }
            let Some(own) = self.whole.body.part(pattern).filter(|_| pattern != changed) else {
                continue;
            };
            let keys = own.as_mapping().into_iter().flat_map(|all| all.entries.keys());
            let positions = 0..own.as_items().map_or(0, <[_]>::len);
            let steps = keys.map(PathStep::from).chain(positions.map(PathStep::from));
            let paths = steps.map(|step| pattern.join(step));
            ignored.extend(paths.filter(|path| !self.changed.contains(path)));
        }
        Ok(ignored)
    }
}

fn covers(pattern: &Path, path: &Path) -> bool {
    let mut steps = pattern.0.iter().zip(&path.0);
    pattern.0.len() <= path.0.len()
        && steps.all(|(wanted, step)| wanted == step || *wanted == PathStep::Every)
}
