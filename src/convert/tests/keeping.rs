//! What stays in Terraform, and what becomes of secrets.

use super::{Converted, holding, object, release, run, run_with};
use crate::convert::plan::{Cluster, SecretMode};

const PASSWORD: &str = "variable \"pw\" {\n sensitive = true\n default = \"hunter2\"\n}\n";

#[track_caller]
fn as_values(text: &str) -> Converted {
    let converted = run_with(text, |settings| settings.secrets = SecretMode::Values).valid();
    converted.never_writes("hunter2").never_writes("aHVudGVyMg");
    converted
}

#[test]
fn a_secret_keeps_its_resource_and_that_resources_namespace() {
    let text = holding("\"a:${var.pw}\"")
        + PASSWORD
        + &object("web", "Namespace", "", "")
        + &object("other", "Namespace", "", "");
    run(&text)
        .keeps("it", "secret")
        .keeps("web", "Namespace")
        .moves("other")
        .never_writes("hunter2");
}

#[test]
fn as_values_a_secret_variable_is_required() {
    let converted = as_values(&(holding("\"a:${var.pw}\"") + PASSWORD));
    converted
        .has("configmap-it.yaml", r#"{{ printf "a:%s" .Values.pw | quote }}"#)
        .says(&["secret-in-values"]);
    assert_eq!(converted.required(), ["pw = var.pw"]);
}

#[test]
fn as_values_a_literal_in_a_secret_is_an_input() {
    let converted = as_values(&object("it", "Secret", "stringData = { key = \"hunter2\" }", ""));
    assert_eq!(
        converted.required(),
        [
            "inputs.kubernetes_manifest_it_manifest_stringData_key = tostring(kubernetes_manifest.it.manifest.stringData.key)"
        ]
    );
}

#[test]
fn a_variable_that_only_a_secret_uses_is_never_written() {
    let text = object("it", "Secret", "stringData = { key = var.plain }", "")
        + "variable \"plain\" { default = \"hunter2\" }";
    assert_eq!(as_values(&text).required(), ["plain = var.plain"]);
}

#[test]
fn a_secret_stays_one_when_it_is_read_back() {
    let secret = "resource \"kubernetes_secret\" \"s\" {\n metadata { name = \"s\" }\n data = { a = \"hunter2\" }\n}\n";
    let text = holding("upper(kubernetes_secret.s.data.a)") + secret;
    run(&text).keeps("it", "secret").never_writes("HUNTER2");
    as_values(&text).never_writes("HUNTER2");
}

#[test]
fn secrets_of_other_providers_are_known() {
    let rest = "resource \"random_password\" \"a\" {}\nresource \"tls_private_key\" \"a\" {}\ndata \"aws_ssm_parameter\" \"a\" {}\n";
    for secret in [
        "random_password.a.result",
        "tls_private_key.a.private_key_pem",
        "data.aws_ssm_parameter.a.value",
    ] {
        run(&(holding(secret) + rest)).keeps("it", "secret");
    }
    run(&(holding("tls_private_key.a.public_key_pem") + rest)).moves("it");
}

#[test]
fn a_secret_looking_value_from_outside_git_is_secret_unless_declared_harmless() {
    let text = holding("var.api_token") + "variable \"api_token\" {}";
    let given = |not_secret: &[&str]| {
        run_with(&text, |settings| {
            settings.variables.environment = vec![("api_token".into(), "hunter2".into())];
            settings.not_secret = not_secret.iter().map(ToString::to_string).collect();
        })
    };
    given(&[]).keeps("it", "secret").never_writes("hunter2");
    given(&["api_token"]).has("charts/platform/values.yaml", "api_token: hunter2");
}

#[test]
fn a_secret_may_decide_a_count_and_be_declassified() {
    let counted = object("it", "ConfigMap", "", "count = var.pw != \"\" ? 1 : 0");
    assert_eq!(run(&(counted + PASSWORD)).never_writes("hunter2").block("it").instances.len(), 1);
    run(&(holding("nonsensitive(var.pw)") + PASSWORD)).has("configmap-it.yaml", "key: hunter2");
}

#[test]
fn instances_that_only_terraform_can_tell_are_kept() {
    let text = object("it", "ConfigMap", "", "for_each = toset(data.aws_subnets.a.ids)")
        + "data \"aws_subnets\" \"a\" {}";
    run(&text).keeps("it", "its `count` or `for_each` waits on data.aws_subnets.a");
}

#[test]
fn argo_cd_is_kept_with_what_it_depends_on() {
    let text = release("argo", "argo-cd", "depends_on = [kubernetes_manifest.it]")
        + &holding("1")
        + &release("other", "other", "");
    run(&text).keeps("argo", "Argo CD's own").keeps("it", "depends on it").moves("other");
}

#[test]
fn keep_names_a_block_a_module_or_a_pattern() {
    let text = format!(
        "module \"m\" {{ source = \"./m\" }}\n{}//- m/main.tf\n{}",
        object("own", "ConfigMap", "", ""),
        holding("[][0]")
    );
    for pattern in ["module.m", "module.m.kubernetes_manifest.it[0]", "*.it"] {
        run_with(&text, |settings| settings.keep = vec![pattern.into()])
            .valid()
            .keeps("it", "`keep`")
            .moves("own");
    }
}

#[test]
fn an_alias_moves_only_once_its_cluster_is_named() {
    let text = "provider \"kubernetes\" { host = \"a\" }\nprovider \"kubernetes\" {\n alias = \"east\"\n host = \"b\"\n}\n".to_owned()
        + &holding("1")
        + &holding("2").replace("\"it\" {", "\"far\" {\n provider = kubernetes.east");
    run(&text).says(&["several-clusters 2"]).keeps("far", "`east`").moves("it");
    let mapped = |text: &str, to: &str| {
        run_with(text, |settings| settings.clusters = [("east".into(), to.into())].into())
    };
    mapped(&text, "prod-east")
        .says(&[])
        .has("apps/templates/platform-east.yaml", "destination:\n    name: prod-east");
    mapped(&text, "in-cluster").says(&["duplicate-object"]);
    let same_host = text.replace("host = \"b\"", "host = \"a\"").replacen(
        "name = \"it\"",
        "name = \"near\"",
        1,
    );
    assert_eq!(run(&same_host).moves("far").block("far").cluster, Cluster::Own);
}

#[test]
fn an_address_does_not_show_a_secret_that_is_its_key() {
    let text = r#"resource "kubectl_manifest" "it" {
      for_each  = toset(["apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: hunter2}"])
      yaml_body = each.value
    }"#;
    assert_eq!(run(text).block("it").addresses, ["kubectl_manifest.it[*]"]);
    as_values(text);
}

#[test]
fn a_secret_that_is_written_elsewhere_is_not_read_from_the_configuration() {
    let secret = "resource \"kubernetes_secret\" \"s\" {\n metadata { name = \"s\" }\n data = { a = var.pw }\n lifecycle { ignore_changes = [data] }\n}\n";
    let required =
        as_values(&(holding("kubernetes_secret.s.data.a") + secret + PASSWORD)).required();
    assert_eq!(
        required,
        ["inputs.kubernetes_secret_s_data_a = tostring(kubernetes_secret.s.data.a)"]
    );
}

#[test]
fn as_values_a_releases_secret_settings_move() {
    for value in ["var.pw", "\"a-${var.pw}\"", "\"hunter2\""] {
        let text =
            release("r", "r", &format!("set_sensitive = [{{ name = \"a.b\", value = {value} }}]"))
                + PASSWORD;
        assert_eq!(as_values(&text).moves("r").required().len(), 1);
    }
}

#[test]
fn a_loop_over_a_variable_that_only_looks_secret_stays_without_an_error() {
    let text = object("it", "ConfigMap", "", "for_each = var.users")
        + "variable \"users\" { type = map(any) }\n";
    let given = r#"{ ann = { password = "hunter2" } }"#.to_owned();
    let argument =
        crate::terraform::config::VariableArgument::Var { name: "users".into(), text: given };
    run_with(&text, |settings| settings.variables.arguments.push(argument))
        .valid()
        .keeps("it", "waits on var.users, which may be secret")
        .never_writes("hunter2");
}
