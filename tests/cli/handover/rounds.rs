//! The output after a handover, and a second round.

use super::{hand_over, holds};
use crate::scratch::{Scratch, config_map};

/// Its variable is set in `apps/values.yaml`, and it takes an input.
fn release(name: &str) -> String {
    format!(
        r#"variable "{name}" {{ default = "1.0.0" }}
resource "a_b" "{name}" {{}}
resource "helm_release" "{name}" {{
  name       = "{name}"
  repository = "https://charts.example.com"
  chart      = "c"
  version    = var.{name}
  values     = [yamlencode({{ arn = a_b.{name}.arn }})]
}}
"#
    )
}

#[test]
fn the_files_become_the_users() {
    let scratch = Scratch::converted(&(release("one") + &config_map("a", "1")));
    let mut before = scratch.tree("gitops");
    hand_over(&scratch);
    let mut after = scratch.tree("gitops");
    for tree in [&mut before, &mut after] {
        tree.retain(|path, _| {
            !["README.md", "tf2argo.lock", "bootstrap/templates/root.yaml"].contains(&path.as_str())
        });
    }
    assert_eq!(before, after);

    scratch.append("gitops/charts/platform/templates/configmap-a.yaml", "# mine\n");
    scratch.replace("gitops/apps/values.yaml", "1.0.0", "2.0.0");
    std::fs::remove_file(scratch.path("gitops/apps/templates/one.yaml")).unwrap();
    let edited = scratch.tree(".");
    scratch.check().exits(0);
    scratch.convert(&["--force"]).exits(0);
    assert_eq!(scratch.tree("."), edited);
}

#[test]
fn a_second_round_keeps_the_first() {
    let scratch = Scratch::with(
        &[release("one"), release("two"), config_map("a", "1"), config_map("b", "2")].concat(),
    );
    scratch
        .convert(&["--name", "p", "--keep", "helm_release.two", "--keep", "kubernetes_manifest.b"])
        .exits(0);
    hand_over(&scratch);
    scratch.replace("gitops/apps/values.yaml", "1.0.0", "2.0.0");
    scratch.replace(
        "infra/tf2argo.tf",
        "tf2argo_variables = {}",
        "tf2argo_variables = { mine = 1 }",
    );
    let first = scratch.tree("gitops/charts/p");

    scratch.replace("gitops/tf2argo.toml", "helm_release.two", "a.none");
    scratch.replace("gitops/tf2argo.toml", "kubernetes_manifest.b", "b.none");
    scratch.convert(&[]).exits(0);
    scratch.replace("infra/main.tf", "\"two\" { default = \"1.0.0", "\"two\" { default = \"1.1.0");
    scratch.check().exits(1);
    scratch.convert(&[]).exits(0);
    hand_over(&scratch);

    assert_eq!(scratch.tree("gitops/charts/p"), first);
    assert!(scratch.exists("gitops/charts/p-2/templates/configmap-b.yaml"));
    for (path, wanted) in [
        ("gitops/apps/values.yaml", ["one: 2.0.0", "two: 1.1.0"]),
        ("gitops/apps/values.schema.json", ["\"b_arn\"", "two_b_arn"]),
        ("gitops/bootstrap/templates/root.yaml", ["\"b_arn\"", "two_b_arn"]),
        ("infra/tf2argo.tf", ["a_b.one.arn", "a_b.two.arn"]),
        ("infra/tf2argo.tf", ["mine = 1", "var.two == \"1.1.0\""]),
        ("infra/tf2argo_removed.tf", ["helm_release.one", "helm_release.two"]),
    ] {
        for text in wanted {
            holds(&scratch, path, text);
        }
    }
    assert!(!scratch.read("gitops/apps/values.yaml").contains("not handed over yet"));
}

#[test]
fn what_was_handed_over_cannot_be_converted_again() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    hand_over(&scratch);
    scratch.write("infra/main.tf", config_map("a", "1"));
    scratch.convert(&[]).exits(1).says("at this address was handed over");
    scratch.replace("infra/main.tf", "\"a\" {", "\"b\" {");
    scratch.convert(&[]).exits(1).says("ConfigMap web/a was handed over");
}

#[test]
fn the_readme_says_where_things_are_now() {
    let scratch = Scratch::converted(&release("one"));
    hand_over(&scratch);
    let readme = scratch.read("gitops/README.md");
    assert!(!readme.contains("mermaid") && !readme.contains("Fixed variables"), "{readme}");
    holds(&scratch, "gitops/README.md", "| `one` | A values file here |");
    holds(&scratch, "gitops/README.md", "| `helm_release.one` | `one` |");
}
