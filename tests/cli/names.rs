//! What a folder has named keeps its name, and what shares a template is not lost.

use crate::scratch::{Scratch, config_map, manifest};

const ROLES: &str = "resource \"aws_iam_role\" \"dns\" {}\nresource \"aws_iam_role\" \"logs\" {}\n";

fn template(scratch: &Scratch, label: &str) -> String {
    scratch.read(&format!("gitops/charts/platform/templates/configmap-{label}.yaml"))
}

fn release(name: &str, rest: &str) -> String {
    format!(
        "resource \"helm_release\" \"{name}\" {{\nname = \"{name}\"\nnamespace = \"web\"\n\
         repository = \"https://charts.example.com\"\nchart = \"app\"\nversion = \"1.0.0\"\n{rest}\n}}\n"
    )
}

#[test]
fn a_new_input_renames_no_old_one() {
    let scratch = Scratch::converted(&(config_map("a", "aws_iam_role.dns.arn") + ROLES));
    let before = template(&scratch, "a");
    assert!(before.contains(".Values.inputs.role_arn "), "{before}");
    scratch.append("infra/main.tf", &config_map("b", "aws_iam_role.logs.arn"));
    scratch.convert(&[]).exits(0);
    assert_eq!(template(&scratch, "a"), before);
    assert!(template(&scratch, "b").contains(".Values.inputs.logs_role_arn "));
    scratch.check().exits(0);
}

#[test]
fn the_name_of_an_input_that_is_gone_goes_to_no_other() {
    let scratch = Scratch::converted(&(config_map("a", "aws_iam_role.dns.arn") + ROLES));
    scratch.write("infra/main.tf", config_map("a", "\"none\"") + ROLES);
    scratch.convert(&[]).exits(0);
    scratch.write("infra/main.tf", config_map("a", "aws_iam_role.logs.arn") + ROLES);
    scratch.convert(&[]).exits(0);
    assert!(template(&scratch, "a").contains(".Values.inputs.logs_role_arn "));
}

#[test]
fn a_folder_whose_lock_has_no_names_keeps_the_long_ones() {
    let terraform =
        config_map("a", "aws_iam_role.dns.arn") + ROLES + &manifest("web", "v1", "Namespace", "");
    let scratch = Scratch::new();
    scratch.write("infra/main.tf", terraform + &release("app", ""));
    scratch.write("gitops/tf2argo.lock", r#"{"format_version": 1, "files": {}, "blocks": {}}"#);
    scratch.convert(&[]).exits(0);
    assert!(template(&scratch, "a").contains(".Values.inputs.aws_iam_role_dns_arn "));
    assert!(scratch.exists("gitops/apps/templates/before-app.yaml"));
}

#[test]
fn a_namespace_stays_where_it_is_when_its_release_needs_more() {
    let namespace = manifest("web", "v1", "Namespace", "");
    let scratch = Scratch::converted(&(namespace.clone() + &release("app", "")));
    let needing = release("app", "depends_on = [kubernetes_manifest.a]");
    scratch.write("infra/main.tf", namespace + &needing + &config_map("a", "\"one\""));
    scratch.convert(&[]).exits(0);
    assert!(scratch.exists("gitops/charts/platform-namespaces/templates/namespace-web.yaml"));
    assert!(scratch.exists("gitops/charts/app-configmaps/templates/configmap-a.yaml"));
}

#[test]
fn a_call_that_fails_is_not_dropped_from_its_modules_template() {
    let call =
        |name: &str| format!("module \"{name}\" {{\nsource = \"./part\"\nname = \"{name}\"\n}}\n");
    let scratch = Scratch::new();
    let part = "variable \"name\" {}\nresource \"kubernetes_namespace_v1\" \"it\" {\nmetadata { name = var.name }\n}\n";
    scratch.write("infra/part/main.tf", part);
    scratch.write("infra/main.tf", ["a", "b", "c"].map(call).concat());
    scratch.convert(&[]).exits(0);
    let before = scratch.tree("gitops");
    scratch.replace("infra/main.tf", "name = \"c\"", "name = local.missing");
    scratch.convert(&["--keep-going"]).says("to other calls of its module too");
    assert_eq!(scratch.tree("gitops"), before);
}

#[test]
fn check_says_when_only_the_version_makes_a_folder_stale() {
    let scratch = Scratch::new();
    let released =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0/converted");
    scratch.copy(&released, ".");
    scratch.commit();
    scratch.check().exits(1).says("only because an earlier version of tf2argo wrote it");
    scratch.write("infra/more.tf", config_map("more", "\"one\""));
    scratch.commit();
    scratch.check().exits(1).never_says("earlier version");
}
