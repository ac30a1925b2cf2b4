//! Reads the CRDs that the user points at.

use super::{Object, repair_crd, upgrade};
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{self, EntryKind, Files};
use crate::base::limits;
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

/// The CRDs in a YAML or JSON file, or in all such files below a folder. Finding none is an error.
pub fn read_crds(files: &dyn Files, path: &str) -> Result<Vec<Object>, Fault> {
    let mut crds = Vec::new();
    match files.read_named(path) {
        Ok(bytes) => in_file(path, &bytes, &mut crds)?,
        Err(_) if files.kind(path)? == Some(EntryKind::Folder) => {
            in_folder(files, path, 0, &mut crds)?;
        }
        Err(fault) => return Err(fault),
    }
    if crds.is_empty() {
        return Err(Fault::new(Code::File, format!("`{path}` holds no CustomResourceDefinition")));
    }
    Ok(crds)
}

fn in_folder(
    files: &dyn Files,
    folder: &str,
    depth: usize,
    crds: &mut Vec<Object>,
) -> Result<(), Fault> {
    if depth > limits::RECURSION {
        return Err(Fault::new(Code::Limit, format!("`{folder}` is nested too deeply")));
    }
    for (name, kind) in files.list(folder)?.iter().filter(|(name, _)| !name.starts_with('.')) {
        let path = files::path::join(folder, name);
        if *kind == EntryKind::Folder {
            in_folder(files, &path, depth + 1, crds)?;
        } else if matches!(name.rsplit_once('.'), Some((_, "yaml" | "yml" | "json"))) {
            in_file(&path, &files.read_named(&path)?, crds)?;
        }
    }
    Ok(())
}

fn in_file(path: &str, bytes: &[u8], crds: &mut Vec<Object>) -> Result<(), Fault> {
    let documents = yaml::split_documents(&files::decode(path, bytes)?.into()).unwrap_or_default();
    let may_hold_one =
        |text: &&Value| text.as_str().is_some_and(|it| it.contains("CustomResourceDefinition"));
    for text in documents.iter().filter(may_hold_one) {
        let read = yaml::read(text, Dialect::Kubectl);
        let document =
            read.map_err(|fault| Fault::new(fault.code, format!("`{path}`: {}", fault.message)))?;
        // `kubectl get` prints a List.
        let listed = document.first.get("items").and_then(Value::as_items);
        for body in listed.unwrap_or(std::slice::from_ref(&document.first)) {
            let mut object = Object { body: body.clone(), ignored: Vec::new() };
            if object.defined_kind().is_some() {
                upgrade(&mut object);
                repair_crd(&mut object);
                crds.push(object);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::Memory;

    fn crd(kind: &str) -> String {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
             spec: {{group: x.io, names: {{kind: {kind}}}}}}}"
        )
    }

    fn check(path: &str, expected: Result<&str, &str>) {
        let files = Memory::new([
            ("crds/a.yaml", format!("{}\n---\nkind: Other\n---\n{}", crd("A"), crd("B"))),
            ("crds/more/list.yml", format!("items: [{}]", crd("C"))),
            ("crds/README.md", "CustomResourceDefinition: [".to_owned()),
            ("other.yaml", "kind: Other".to_owned()),
        ]);
        let kind = |crd: &Object| crd.defined_kind().unwrap().kind;
        let found = read_crds(&files, path).map(|crds| crds.iter().map(kind).collect::<String>());
        assert_eq!(found.as_deref().map_err(|fault| &*fault.message), expected);
    }

    #[test]
    fn reads_files_and_folders() {
        check("crds/a.yaml", Ok("AB"));
        check("crds", Ok("ABC"));
    }

    #[test]
    fn finding_nothing_is_an_error() {
        check("other.yaml", Err("`other.yaml` holds no CustomResourceDefinition"));
        check("missing", Err("`missing` does not exist"));
    }
}
