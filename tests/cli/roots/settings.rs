//! Which roots `--all` takes, and with which settings.

use super::{NAMESPACE, SETTINGS, charts, repository, statuses};
use crate::scratch::config_map;

fn tagged(name: &str) -> String {
    "variable \"tag\" { default = \"none\" }\n".to_owned() + &config_map(name, "var.tag")
}

#[test]
fn one_output_holds_every_root_and_nothing_else() {
    let caller = "module \"it\" { source = \"../modules/it\" }";
    let scratch = repository(&[
        ("shop", caller),
        ("modules/it", &config_map("it", "1")),
        ("examples/basic", &config_map("example", "1")),
        ("base", NAMESPACE),
    ]);
    scratch.convert(&["--all"]).exits(0).says("of 2 roots").says("examples/basic: an example");
    let files = scratch.tree("gitops");
    for name in ["README.md", "tf2argo.toml", "tf2argo.lock", "argocd-cm.patch.yaml"] {
        assert_eq!(files.keys().filter(|path| path.ends_with(name)).collect::<Vec<_>>(), [name]);
    }
    for link in files["README.md"].split("](").skip(1) {
        let target = link.split_once(')').unwrap().0;
        assert!(scratch.exists(&format!("gitops/{target}")), "{target}");
    }
    scratch.run(&["convert", "-o", "gitops"]).exits(0).says("up to date");

    scratch.append(SETTINGS, "[roots.examples]\nexclude = false\n[roots.base]\nexclude = true\n");
    scratch.convert(&[]).exits(1).says("`roots/base` would be removed");
    let run = scratch.convert(&["--accept-moves", "--format", "json"]).exits(0);
    assert!(statuses(&run)[0].starts_with("examples/basic "));
    assert!(!scratch.exists("gitops/roots/base"));
}

#[test]
fn each_root_has_its_own_name_and_values() {
    let scratch = repository(&[("a", &tagged("a")), ("b", &tagged("b")), ("c", NAMESPACE)]);
    scratch.write("infra/a/prod.tfvars", "tag = \"from-file\"");
    scratch.write(
        SETTINGS,
        "[roots.b]\nname = \"bee\"\nvariables = [{ name = \"tag\", value = \"own\" }]\n",
    );
    scratch.convert(&["--all", "--var-file", "{root}/prod.tfvars"]).exits(0);
    assert!(charts(&scratch, "a").contains("from-file"));
    assert!(charts(&scratch, "bee").contains("tag: own"));
    assert!(scratch.read(SETTINGS).contains("../infra/{root}/prod.tfvars"));
    scratch.check().exits(0);

    scratch.convert(&["--var", "tag=for-all"]).exits(0);
    assert!(charts(&scratch, "a").contains("for-all"));
    scratch.check().exits(0);
    scratch.convert(&["--var", "tga=1"]).exits(1).says("no root declares");
    scratch.convert(&["--var-file", "{root}/prd.tfvars"]).exits(1).says("no root has the file");
}

#[test]
fn a_secret_of_one_root_is_not_recorded_for_another() {
    let secret = tagged("b")
        .replace("default", "sensitive = true\n default")
        .replace("{ sensitive", "{\n sensitive")
        .replace("\"none\" }", "\"none\"\n}");
    let scratch = repository(&[("a", NAMESPACE), ("b", &secret)]);
    scratch.convert(&["--all", "--var", "tag=hunter2"]).exits(0).never_says("hunter2");
    assert!(scratch.tree("gitops").values().all(|text| !text.contains("hunter2")));
}

#[test]
fn wrong_settings_are_errors() {
    let scratch = repository(&[("shop/a", &tagged("a")), ("shop/b", &tagged("b"))]);
    let cases = [
        ("[roots.\"shop/c\"]\nprune = true", "holds no root"),
        ("[roots.shop]\nname = \"same\"", "both named `same`"),
        ("[roots.shop]\nsource = \"x\"", "`source` cannot be set"),
        ("[roots.shop]\nnamespace = \"A\"", "for `shop`, `A` cannot be used"),
        ("[roots.shop]\nclustr = \"A\"", "did you mean `cluster`"),
    ];
    for (settings, expected) in cases {
        scratch.write(SETTINGS, settings);
        scratch.convert(&["--all"]).exits(1).says(expected);
    }
}

#[test]
fn an_output_is_for_one_root_or_for_several() {
    let scratch = repository(&[(".", NAMESPACE)]);
    scratch.convert(&[]).exits(0);
    scratch.convert(&["--all"]).exits(2).says("a new output folder");
    scratch.run(&["check", "-o", "gitops", "--root", "a"]).exits(2).says("`--all`");
}

#[test]
fn flags_for_a_roots_own_folder_are_recorded_for_that_root() {
    let scratch =
        repository(&[("a", &tagged("it")), ("b", &tagged("it").replace("\"web\"", "\"b\""))]);
    scratch.convert(&["--all"]).exits(0);
    let flags = ["--keep", "kubernetes_manifest.it", "--accept-moves", "--format", "json"];
    let run = scratch.run(&[&["convert", "-o", "gitops/roots/a"], &flags[..]].concat()).exits(0);
    assert_eq!(
        statuses(&run),
        ["a kubernetes_manifest.it: kept", "b kubernetes_manifest.it: converted"]
    );
    scratch.append(SETTINGS, "[roots.b]\nexclude = false\n");
    scratch.check().exits(0);
}
