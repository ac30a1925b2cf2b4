//! The groups of `src/` use one another in one direction only.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

const GROUPS: [&str; 5] = ["base", "terraform", "convert", "project", "commands"];

/// The later groups that the code of `group` names. `crate::{…}` could hide one, so it counts too.
fn forbidden_uses(group: &str, code: &str) -> Vec<String> {
    let later = GROUPS.into_iter().skip_while(|other| *other != group).skip(1);
    let paths = later
        .chain(["{"])
        .flat_map(|name| [format!("crate::{name}"), format!("super::super::{name}")]);
    paths.filter(|path| code.contains(path)).collect()
}

#[test]
fn no_group_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for entry in WalkDir::new(&source).min_depth(2).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let inner = path.strip_prefix(&source).unwrap();
        let group = inner.iter().next().unwrap().to_str().unwrap();
        assert!(GROUPS.contains(&group), "src/{group} is none of the five groups");
        for used in forbidden_uses(group, &fs::read_to_string(&path).unwrap()) {
            faults.push(format!("{} uses {used}", inner.display()));
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn a_use_of_a_later_group_is_seen() {
    let code = "use crate::base::files;\nuse crate::project::Project;";
    assert_eq!(forbidden_uses("convert", code), ["crate::project"]);
    assert_eq!(forbidden_uses("commands", code), Vec::<String>::new());
}
