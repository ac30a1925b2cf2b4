//! The release that starts the root Application, and what it passes.

use super::{SECRET, hand_over, handover, holds, refused};
use crate::scratch::{Scratch, config_map, manifest};

const BOOTSTRAP: &str = "infra/tf2argo.tf";

#[test]
fn passes_inputs_and_shared_variables() {
    let rest = "variable \"v\" { default = \"x\" }\nresource \"a_b\" \"c\" { d = var.v }\n";
    let scratch = Scratch::converted(&(config_map("a", r#""${a_b.c.arn}/${var.v}""#) + rest));
    hand_over(&scratch);
    holds(&scratch, BOOTSTRAP, " b_arn = try(");
    holds(&scratch, BOOTSTRAP, "v = var.v\n");
}

#[test]
fn a_written_secret_stays_in_its_file_and_out_of_the_diff() {
    let secrets = format!(
        r#"locals {{ word = "{SECRET}" }}
# It was {SECRET}-old.
resource "kubernetes_secret_v1" "typed" {{
  for_each = toset(["a"])
  metadata {{ name = each.key }}
  /*
  {SECRET}
  */
  data = {{ k = "{SECRET}-${{each.key}}", f = file("outside.txt"), l = local.word }}
}}
resource "kubectl_manifest" "text" {{
  yaml_body = <<-EOT
    apiVersion: v1
    kind: Secret
    metadata: {{ name: text, namespace: web }}
    stringData:
      k: {SECRET}
  EOT
}}
resource "helm_release" "r" {{
  name          = "r"
  repository    = "https://charts.example.com"
  chart         = "c"
  version       = "1.0.0"
  set_sensitive = [{{ name = "k", value = "{SECRET}" }}]
}}
{}"#,
        manifest("m", "v1", "Secret", &format!("stringData = {{ k = \"{SECRET}\" }}"))
    );
    let scratch = Scratch::with(&secrets);
    scratch.write("infra/outside.txt", "from-a-file");
    scratch.convert(&["--secrets", "values"]).exits(0);
    handover(&scratch, &[]).exits(0).never_says(SECRET).never_says("from-a-file");
    handover(&scratch, &["--bootstrap-only", "--write"]).exits(0);
    hand_over(&scratch);
    for (path, text) in scratch.tree(".") {
        assert_eq!(text.contains(SECRET), path == "infra/main.tf", "{path}");
        assert_eq!(text.contains("from-a-file"), path == "infra/outside.txt", "{path}");
    }
    assert_eq!(scratch.read("infra/main.tf").matches(SECRET).count(), 5);
    holds(&scratch, BOOTSTRAP, "local.tf2argo_kubernetes_secret_v1_typed_data_k.a");
    holds(&scratch, BOOTSTRAP, "local.tf2argo_kubectl_manifest_text_yaml_body");
}

#[test]
fn an_input_that_the_server_assigns_is_refused() {
    let uid = config_map("b", "kubernetes_manifest.a.object.metadata.uid");
    refused(&Scratch::converted(&(config_map("a", "1") + &uid)))
        .says("--keep kubernetes_manifest.a");
}

fn with_environments(main: &str, [dev, prod]: [&str; 2]) -> Scratch {
    let scratch = Scratch::with(main);
    scratch.write("infra/dev.tfvars", dev);
    scratch.write("infra/prod.tfvars", prod);
    scratch.convert(&["--env", "dev=dev.tfvars", "--env", "prod=prod.tfvars"]).exits(0);
    scratch
}

#[test]
fn each_environment_is_known_by_its_values() {
    let main =
        format!("variable \"size\" {{}}\nvariable \"stage\" {{}}\n{}", config_map("a", "var.size"));
    let scratch = with_environments(
        &main,
        ["size = \"s\"\nstage = \"dev\"", "size = \"l\"\nstage = \"prod\""],
    );
    hand_over(&scratch);
    holds(
        &scratch,
        BOOTSTRAP,
        "prod = {\n      \"terraform.workspace\" = terraform.workspace == \"default\"\n      size                  = var.size == \"l\"\n      stage                 = var.stage == \"prod\"\n    }",
    );

    let scratch = with_environments(
        &main,
        ["size = \"s\"\nstage = \"dev\"", "size = \"s\"\nstage = \"prod\""],
    );
    hand_over(&scratch);
    holds(&scratch, BOOTSTRAP, "var.stage == \"prod\"");

    refused(&with_environments(&main, ["size = \"s\"\nstage = \"a\""; 2])).says("cannot tell");
}

#[test]
fn the_helm_provider_gets_the_same_connection() {
    let provider = "provider \"kubernetes\" {\n  host = \"h\"\n  ignore_labels = []\n  exec {\n    command = \"c\"\n  }\n}\n";
    for (constraint, opener) in [(">= 2.0", "= {"), ("~> 2.9", "{")] {
        let required = format!(
            "terraform {{\n  required_providers {{\n    helm = {{ version = \"{constraint}\" }}\n  }}\n}}\n"
        );
        let scratch = Scratch::converted(&[provider, &required, &config_map("a", "1")].concat());
        hand_over(&scratch);
        let expected = format!(
            "provider \"helm\" {{\n  kubernetes {opener}\n    host = \"h\"\n    exec {opener}\n      command = \"c\"\n    }}\n  }}\n}}\n"
        );
        holds(&scratch, "infra/main.tf", &expected);
    }
}

#[test]
fn it_follows_argocd_which_can_get_the_health_check() {
    let argocd = "resource \"helm_release\" \"argocd\" {\n  name = \"a\"\n  repository = \"https://charts.example.com\"\n  chart = \"argo-cd\"\n  values = [\"a: b\"]\n}\n";
    let scratch = Scratch::converted(&(config_map("a", "1") + argocd));
    handover(&scratch, &["--write", "--health-check"]).exits(0);
    handover(&scratch, &["--write", "--health-check"]).exits(0).says("nothing to change");
    holds(&scratch, BOOTSTRAP, "depends_on = [helm_release.argocd]");
    holds(&scratch, "infra/main.tf", "values = concat([\"a: b\"], [file(");
    holds(&scratch, "infra/tf2argo_argocd_values.yaml", "configs:\n  cm:\n    resource.custom");
}

#[test]
fn a_dynamic_exec_block_is_carried_over() {
    let provider = "provider \"kubernetes\" {\n  dynamic \"exec\" {\n    for_each = [\"aws\"]\n    \
                    content {\n      command = exec.value\n    }\n  }\n}\n";
    let version_2 = "terraform {\n  required_providers {\n    helm = \"~> 2.9\"\n  }\n}\n";
    let as_attribute = "    exec = one([for exec in [for key, value in [\"aws\"] : \
                        { key = key, value = value }] : {\n      command = exec.value\n    }])\n";
    let as_block = "    dynamic \"exec\" {\n      for_each = [\"aws\"]\n      content {\n        \
                    command = exec.value\n      }\n    }\n";
    for (constraint, expected) in [("", as_attribute), (version_2, as_block)] {
        let scratch = Scratch::converted(&[constraint, provider, &config_map("a", "1")].concat());
        hand_over(&scratch);
        holds(&scratch, "infra/main.tf", expected);
    }
}
