//! Values and files from outside git: which are secret, and how the others are announced.

use serde_json::json;

use super::{MARKER, holds_no_marker, output, release, repository, secret, shows_no_marker};
use crate::scratch::{Scratch, config_map, manifest};

const CHART: &str = "apiVersion: v2\nname: c\nversion: 1.0.0\n";
const LOCAL: &str =
    "resource \"helm_release\" \"local\" {\nname = \"local\"\nchart = \"./chart\"\n}\n";

/// Each is the name of a variable, its value, and a release's arguments with `VAR` for it.
const SECRET: &[(&str, &str, &str)] = &[
    ("grafana_pass", "MARKER", r#"set = [{ name = "a", value = VAR }]"#),
    ("db_password_prod", "MARKER", r#"set = [{ name = "a", value = VAR }]"#),
    ("datadog_app_key", "MARKER", r#"set = [{ name = "a", value = VAR }]"#),
    ("database_url", "postgres://app:MARKER@db/app", r#"set = [{ name = "a", value = VAR }]"#),
    ("pem", "-----BEGIN PRIVATE KEY-----\\nMARKER", "values = [yamlencode({ a = VAR })]"),
    ("github", "ghp_MARKERAAAAAAAAAAAAAAAAAAAAAAAA", "values = [yamlencode({ a = VAR })]"),
    ("a", "MARKER-a", r#"set = [{ name = "adminPassword", value = VAR }]"#),
    ("b", "MARKER-b", r#"values = ["auth:\n  password: ${VAR}"]"#),
    ("c", "MARKER-c", r#"values = [yamlencode({ url = "pg://app:${urlencode(VAR)}@db" })]"#),
    (
        "d",
        "MARKER-d",
        r#"values = [yamlencode({ env = [{ name = "TOKEN", value = sha256(VAR) }] })]"#,
    ),
    ("e", "MARKER-e", r#"values = [yamlencode({ args = ["--password", VAR] })]"#),
    ("f", "MARKER-f", r#"values = [yamlencode({ ini = "[db]\npassword = ${VAR}\n" })]"#),
    ("g", "MARKER-g", "values = [yamlencode({ minio = { secretKey = VAR } })]"),
    ("h", "MARKER-h", "values = [yamlencode({ for k in [var.field] : k => VAR })]"),
];

#[test]
fn a_name_a_field_or_the_content_makes_a_secret() {
    let scratch = repository("variable \"field\" { default = \"password\" }\n");
    let mut values = Vec::new();
    for (at, (name, value, arguments)) in SECRET.iter().enumerate() {
        let arguments = arguments.replace("VAR", &format!("var.{name}"));
        let block = release(&format!("r{at}"), &arguments);
        scratch.append("infra/main.tf", &format!("variable \"{name}\" {{}}\n{block}"));
        values.push(format!("{name} = \"{}\"\n", value.replace("MARKER", MARKER)));
    }
    scratch.write("infra/terraform.tfvars", values.concat());
    let report = shows_no_marker(scratch.convert(&["--format=json"])).exits(0).json();
    for resource in report["resources"].as_array().unwrap() {
        let at: usize = resource["address"].as_str().unwrap()[14..].parse().unwrap();
        assert_eq!(resource["secrets"][0]["source"], format!("var.{}", SECRET[at].0), "{resource}");
    }
    holds_no_marker(&scratch);
    shows_no_marker(scratch.convert(&["--secrets=values"])).exits(0).never_says("Kept");
    holds_no_marker(&scratch);
}

#[test]
fn a_field_counts_in_a_resource_that_is_switched_off() {
    let variables = "variable \"on\" { default = false }\nvariable \"a\" {}\n";
    let arguments = "count = var.on ? 1 : 0\nset = [{ name = \"password\", value = var.a }]";
    let scratch =
        repository(&[variables, &release("r", arguments), &config_map("a", "1")].concat());
    scratch.write("infra/terraform.tfvars", format!("a = \"{MARKER}\""));
    shows_no_marker(scratch.convert(&[])).exits(0);
    holds_no_marker(&scratch);
}

#[test]
fn a_secrets_password_is_one_elsewhere_too() {
    let blocks = [secret("s", "{ password = var.a }"), config_map("a", "var.a")].concat();
    let scratch = repository(&(blocks + "variable \"a\" {}\n"));
    scratch.write("infra/terraform.tfvars", format!("a = \"{MARKER}\""));
    shows_no_marker(scratch.convert(&[])).exits(0).says("var.a keeps");
    holds_no_marker(&scratch);
}

#[test]
fn any_other_value_is_written_with_one_warning_until_it_is_accepted() {
    let variables = "variable \"host\" {}\nvariable \"tls\" {}\nvariable \"unused\" {}\n";
    let values = "{ url = \"https://${var.host}\", tlsSecret = var.tls, password = \"\" }";
    let arguments = format!("values = [yamlencode({values})]");
    let scratch = repository(&(release("r", &arguments) + variables));
    scratch
        .write("infra/terraform.tfvars", "host = \"shop.test\"\ntls = \"web-tls\"\nunused = 1\n");
    let report = scratch.convert(&["--format=json"]).exits(0).json();
    let message =
        "the output puts into git what is outside it: var.host, var.tls from `terraform.tfvars`";
    assert_eq!(report["diagnostics"].as_array().unwrap().len(), 1);
    assert_eq!(report["diagnostics"][0]["message"], message);
    assert!(output(&scratch).contains("host: shop.test"));
    scratch.convert(&["--strict"]).exits(1).says("`--publish var.host --publish var.tls`");
    scratch.convert(&["--strict", "--publish", "var.host", "--publish", "var.tls"]).exits(0);
    scratch.run(&["check", "-o", "gitops", "--strict"]).exits(0);
}

#[test]
fn a_flag_is_announced_until_it_is_recorded() {
    let scratch = repository(&(config_map("a", "var.tag") + "variable \"tag\" {}\n"));
    scratch.convert(&["--var=tag=1.4"]).exits(0).says("var.tag from `--var`");
    scratch.convert(&["--var=tag=1.4", "--strict"]).exits(0);
}

#[test]
fn a_state_is_asked_the_same() {
    let settings = r#"set = [{ name = "adminPassword", value = acme_db.a.word }]"#;
    let blocks = [
        "resource \"acme_db\" \"a\" {}\n".to_owned(),
        release("r", settings),
        config_map("url", "acme_db.a.url"),
        config_map("host", "acme_db.a.host"),
    ];
    let scratch = repository(&blocks.concat());
    let url = format!("pg://app:{MARKER}@db");
    let instance = json!({ "attributes": { "word": MARKER, "url": url, "host": "db.test" } });
    let resource =
        json!({ "mode": "managed", "type": "acme_db", "name": "a", "instances": [instance] });
    scratch
        .write("secrets/state.json", json!({ "version": 4, "resources": [resource] }).to_string());
    shows_no_marker(scratch.convert(&["--state=secrets/state.json"]))
        .exits(0)
        .says("acme_db.a.word keeps 1 resource")
        .says("host from the state");
    holds_no_marker(&scratch);
    assert!(output(&scratch).contains("db.test"));
}

#[test]
fn a_state_does_not_fill_in_what_another_value_would_make_a_password() {
    let value = "var.on ? acme_db.a.word : \"\"";
    let around = "variable \"on\" { default = false }\nresource \"acme_db\" \"a\" {}\n";
    let arguments = format!("values = [yamlencode({{ password = {value} }})]");
    let scratch = repository(&(release("r", &arguments) + around));
    let instances = [json!({ "attributes": { "word": MARKER } })];
    let resource =
        json!({ "mode": "managed", "type": "acme_db", "name": "a", "instances": instances });
    scratch
        .write("secrets/state.json", json!({ "version": 4, "resources": [resource] }).to_string());
    scratch.convert(&["--state=secrets/state.json"]).exits(0).says("Converted 1 resource");
    holds_no_marker(&scratch);
}

#[test]
fn a_units_input_from_an_ignored_file_is_from_outside_git() {
    let blocks = config_map("a", "var.settings.host") + "variable \"settings\" { type = any }\n";
    let scratch = repository(&blocks);
    let unit = "inputs = { settings = read_terragrunt_config(\"secrets/a.hcl\").locals }\n";
    scratch.write("infra/terragrunt.hcl", unit);
    scratch.write(
        "infra/secrets/a.hcl",
        format!("locals {{\nhost = \"a\"\ntoken = \"{MARKER}\"\n}}\n"),
    );
    shows_no_marker(scratch.convert(&[])).exits(0).says("var.settings keeps");
    holds_no_marker(&scratch);
}

#[test]
fn an_ignored_root_hides_only_that_its_own_files_are_ignored() {
    let blocks = config_map("a", "file(\"a.txt\")") + &config_map("b", "file(\"../secrets/b\")");
    let scratch = repository(&blocks);
    scratch.append(".gitignore", "infra/\n");
    scratch.write("infra/a.txt", "plain");
    scratch.write("secrets/b", MARKER);
    scratch.convert(&[]).exits(0).says("Converted 1 resource");
    holds_no_marker(&scratch);
}

#[test]
fn an_ignored_file_is_secret_whether_or_not_it_is_here() {
    let values =
        r#"values = [file("secrets/values.yaml"), yamlencode({ a = file("secrets/tls.key") })]"#;
    let scratch = repository(&(release("r", values) + LOCAL));
    scratch.write("infra/secrets/values.yaml", format!("auth:\n  word: {MARKER}\n"));
    scratch.write("infra/secrets/tls.key", MARKER);
    scratch.write("infra/chart/Chart.yaml", CHART);
    scratch.write("infra/chart/.env", MARKER);
    scratch.convert(&["--strict"]).exits(1);
    shows_no_marker(scratch.convert(&[]))
        .exits(0)
        .says("Converted 1 resource")
        .says("the file `secrets/values.yaml`");
    holds_no_marker(&scratch);
    scratch.commit();
    scratch.git(&["clone", "--quiet", ".", "clone"]);
    scratch.run(&["check", "-o", "clone/gitops"]).exits(0);
}

#[test]
fn a_chart_that_needs_an_ignored_file_stays_until_that_is_published() {
    let scratch = repository(&(config_map("a", "1") + LOCAL));
    scratch.write("infra/chart/Chart.yaml", CHART);
    scratch.write("infra/chart/templates/a.yaml", "# {{ .Files.Get \".env\" }}\n");
    scratch.write("infra/chart/.env", MARKER);
    scratch.convert(&[]).exits(0).says("give `--publish chart/.env`");
    holds_no_marker(&scratch);
    scratch.convert(&["--publish", "chart/.env", "--strict"]).exits(0);
    assert!(output(&scratch).contains(MARKER));
}

#[test]
fn what_anyone_can_fetch_is_no_secret() {
    let scratch = repository(&format!("module \"m\" {{ source = \"./vendor/m\" }}\n{LOCAL}"));
    scratch.append(".gitignore", "vendor/\n**/chart/charts/\nChart.lock\n");
    scratch.write("infra/vendor/m/main.tf", config_map("a", "file(\"${path.module}/a.txt\")"));
    scratch.write("infra/vendor/m/a.txt", "from-a-module");
    scratch.write("infra/chart/Chart.yaml", CHART);
    scratch.write("infra/chart/charts/sub/Chart.yaml", CHART.replace("name: c", "name: sub"));
    scratch.write("infra/chart/charts/sub/values.yaml", "a: from-a-dependency\n");
    scratch.convert(&["--strict"]).exits(0);
    let written = output(&scratch);
    assert!(written.contains("from-a-module") && written.contains("from-a-dependency"));
}

#[test]
fn a_file_that_git_tracks_is_not_ignored() {
    let scratch = repository(&config_map("a", "file(\"secrets/public.txt\")"));
    scratch.write("infra/secrets/public.txt", "for-all");
    scratch.git(&["add", "--force", "infra/secrets/public.txt"]);
    scratch.convert(&["--strict"]).exits(0);
}

#[test]
fn a_secret_in_ignored_code_keeps_its_reader() {
    let blocks = config_map("a", "local.db_password") + &config_map("b", "var.api_token");
    let scratch = repository(&(blocks + &config_map("c", "1")));
    scratch.append(".gitignore", "private.tf\n");
    let code = format!(
        "locals {{ db_password = \"{MARKER}\" }}\nvariable \"api_token\" {{ default = \"{MARKER}2\" }}\n"
    );
    scratch.write("infra/private.tf", code);
    shows_no_marker(scratch.convert(&[])).exits(0).says("a secret from `private.tf`");
    holds_no_marker(&scratch);
}

#[test]
fn a_file_that_only_a_kept_secret_reads_needs_no_warning() {
    let scratch = repository(&(secret("s", "{ a = file(\"secrets/a\") }") + &config_map("a", "1")));
    scratch.convert(&[]).exits(0).never_says("warning").says("the file `secrets/a` keeps");
}

#[test]
fn a_literal_is_warned_of_in_a_release_as_in_an_object() {
    let arguments = "values = [\"auth:\\n  password: Fake0\\n\"]\nset = [{ name = \"adminPassword\", value = \"Fake0\" }]";
    let names = ["DB_CONNECTION_STRING", "GITHUB_PAT", "AWS_CREDENTIALS", "ADMIN_PASSWORDS"];
    let data = names.map(|name| format!("{name} = \"Fake0\"")).join(", ");
    let object = manifest("a", "v1", "ConfigMap", &format!("data = {{ {data} }}"));
    let mut run = repository(&(release("r", arguments) + &object)).convert(&["--strict"]).exits(1);
    for field in names.iter().chain(&["auth.password", "adminPassword"]) {
        run = run.says(&format!("{field}` looks like a secret"));
    }
    run.never_says("Fake0");
}

/// What an earlier version has leaked is in the old side of the difference.
#[test]
fn the_gate_masks_what_any_command_prints() {
    let scratch = with_token();
    scratch.convert(&[]).exits(0);
    scratch.append("gitops/README.md", MARKER);
    shows_no_marker(scratch.check()).exits(1).says("-***");
}

#[test]
fn the_gate_lets_no_file_gain_a_secret() {
    let scratch = with_token();
    let run = scratch.convert(&[&format!("--namespace={MARKER}")]).exits(1);
    run.says("error[secret-leak]").says("var.token").never_says(MARKER);
    holds_no_marker(&scratch);
}

fn with_token() -> Scratch {
    let scratch = repository(&(config_map("a", "1") + "variable \"token\" {}\n"));
    scratch.write("infra/terraform.tfvars", format!("token = \"{MARKER}\""));
    scratch
}
