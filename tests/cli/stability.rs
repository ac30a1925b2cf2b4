//! The same input gives the same bytes, and a small change a small diff.

use crate::scratch::{Run, Scratch, URL, config_map, manifest};

fn blocks() -> [String; 3] {
    [manifest("web", "v1", "Namespace", ""), config_map("a", "\"one\""), config_map("b", "\"two\"")]
}

/// The files that differ once the Terraform is `new`.
fn changed_by(new: &str) -> Vec<String> {
    let scratch = Scratch::converted(&blocks().concat());
    let before = scratch.tree("gitops");
    scratch.write("infra/main.tf", new);
    scratch.convert(&[]).exits(0);
    let after = scratch.tree("gitops");
    assert!(before.keys().all(|path| after.contains_key(path)), "a file was renamed");
    after.into_iter().filter(|(path, text)| before.get(path) != Some(text)).map(|it| it.0).collect()
}

#[test]
fn folder_locale_and_order_of_files_do_not_count() {
    let converted = |top: &str, locale, zone, order: [usize; 3]| {
        let scratch = Scratch::new();
        for at in order {
            scratch.write(&format!("{top}/infra/{at}.tf"), &blocks()[at]);
        }
        let mut command = scratch.command(&["convert", "infra", "-o", "gitops", "--repo-url", URL]);
        Run::of(command.current_dir(scratch.path(top)).env("LC_ALL", locale).env("TZ", zone))
            .exits(0);
        scratch.tree(&format!("{top}/gitops"))
    };
    assert_eq!(
        converted("a", "C", "UTC", [0, 1, 2]),
        converted("é b/c", "tr_TR.UTF-8", "Asia/Tokyo", [2, 1, 0])
    );
}

#[test]
fn a_loose_comment_or_a_moved_block_changes_nothing() {
    let [namespace, a, b] = blocks();
    assert_eq!(changed_by(&format!("# A note.\n\n{b}\n{a}// Another.\n\n{namespace}")), [""; 0]);
}

#[test]
fn one_field_changes_one_template_and_the_lock() {
    let changed = changed_by(&blocks().concat().replace("one", "three"));
    assert_eq!(changed, ["charts/platform/templates/configmap-a.yaml", "tf2argo.lock"]);
}

#[test]
fn an_unrelated_resource_renumbers_and_renames_nothing() {
    let changed = changed_by(&(manifest("other", "v1", "Namespace", "") + &blocks().concat()));
    assert_eq!(
        changed,
        ["README.md", "charts/platform/templates/namespace-other.yaml", "tf2argo.lock"]
    );
}

#[test]
fn an_unchanged_file_is_not_touched() {
    let scratch = Scratch::converted(&blocks().concat());
    let file = std::fs::File::options().write(true).open(scratch.path("gitops/root.yaml")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    scratch.replace("infra/main.tf", "one", "three");
    scratch.convert(&[]).exits(0).says("Wrote 2 files");
    let modified = scratch.path("gitops/root.yaml").metadata().unwrap().modified().unwrap();
    assert_eq!(modified, std::time::UNIX_EPOCH);
}
