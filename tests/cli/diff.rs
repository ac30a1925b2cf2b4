//! `tf2argo diff`.

use serde_json::{Value as Json, json};

use crate::scratch::{Run, Scratch, config_map, manifest};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

fn committed(terraform: &str) -> Scratch {
    let scratch = Scratch::converted(terraform);
    scratch.commit();
    scratch
}

fn diff(scratch: &Scratch, flags: &[&str]) -> Run {
    scratch.run(&[&["diff", "-o", "gitops", "--base", "HEAD"], flags].concat())
}

fn between(old: &str, new: &str) -> Scratch {
    let scratch = committed(old);
    scratch.write("infra/main.tf", new);
    scratch
}

fn review(scratch: &Scratch) -> Json {
    diff(scratch, &["--format=json"]).exits(0).json()
}

fn column(list: &Json, key: &str) -> Json {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn deployment(app: &str, env: &str) -> String {
    let spec = format!(
        "spec = {{ selector = {{ matchLabels = {{ app = \"{app}\" }} }}, template = {{ metadata = {{ \
         labels = {{ app = \"{app}\" }} }}, spec = {{ containers = [{{ name = \"main\", image = \
         \"api:1\", env = [{env}] }}] }} }} }}"
    );
    manifest("api", "apps/v1", "Deployment", &spec)
}

#[test]
fn objects_are_compared_and_not_text() {
    let a = config_map("a", "1");
    let b = config_map("b", "1");
    let renamed = a.replacen("\"a\"", "\"renamed\"", 1);
    let scratch = between(&format!("{a}{b}"), &format!("# A note.\n{b}{renamed}"));
    let before = scratch.tree(".");
    diff(&scratch, &["--fail-on=dangerous"]).exits(0).says("No object changes");
    assert_eq!(scratch.tree("."), before);
}

#[test]
fn an_ignored_field_restarts_nothing() {
    let lifecycle =
        "lifecycle { ignore_changes = [manifest.spec.template.spec.containers[0].image] }";
    let old = deployment("api", "").replacen('\n', &format!("\n{lifecycle}\n"), 1);
    let scratch = between(&old, &old.replace("api:1", "api:2"));
    diff(&scratch, &[]).exits(0).says("image is ignored").never_says("restart");
}

#[test]
fn a_field_that_the_settings_ignore_restarts_nothing() {
    let old = deployment("api", "");
    let scratch = between(&old, &old.replace("api:1", "api:2"));
    diff(&scratch, &[]).says("Will restart");
    scratch.append(
        "gitops/tf2argo.toml",
        "\n[[ignore_differences]]\napplication = \"platform\"\ngroup = \"apps\"\nkind = \"Deployment\"\n\
         json_pointers = [\"/spec/template\"]\n",
    );
    diff(&scratch, &[]).exits(0).says("image is ignored").never_says("restart");
}

#[test]
fn what_environments_share_is_told_once() {
    let old = deployment("api", "") + &config_map("a", "var.a") + "variable \"a\" {}";
    let scratch = Scratch::with(&old);
    scratch.write("infra/dev.tfvars", "a = \"d\"");
    scratch.write("infra/prod.tfvars", "a = \"p\"");
    scratch.convert(&["--env", "dev=infra/dev.tfvars", "--env", "prod=infra/prod.tfvars"]).exits(0);
    scratch.commit();
    scratch.write("infra/main.tf", old.replace("api:1", "api:2").replace("var.a", "upper(var.a)"));
    for format in ["--format=text", "--format=markdown"] {
        let run = diff(&scratch, &[format]).exits(0).says("web/api [dev, prod]");
        let run = run.never_says("web/api [dev]").says("web/a [dev]").says("web/a [prod]");
        assert_eq!(run.stdout.matches("api:2").count(), 1);
    }
}

#[test]
fn fields_are_matched_by_name_and_restarts_are_told() {
    let old = r#"{ name = "B", value = "1" }"#;
    let new = r#"{ name = "A", value = "0" }"#;
    let scratch = between(
        &(deployment("api", old) + &config_map("gone", "1")),
        &(deployment("api", &format!("{new}, {old}")) + &config_map("new", "1")),
    );
    let review = review(&scratch);
    assert_eq!(column(&review["changes"], "action"), json!(["removed", "changed", "added"]));
    let paths =
        ["name", "value"].map(|it| format!("spec.template.spec.containers[main].env[A].{it}"));
    assert_eq!(column(&review["changes"][1]["fields"], "path"), json!(paths));
    assert_eq!(review["restarts"], json!(["Deployment web/api"]));
    diff(&scratch, &["--fail-on=dangerous"]).exits(0).says("Will restart\n  Deployment web/api");
    let mut command = scratch.command(&["diff", "-o", "gitops", "--base", "main"]);
    Run::of(command.env("CLICOLOR_FORCE", "1")).says("\x1b[32m+ ConfigMap web/new");
}

#[test]
fn dangerous_changes_come_first_and_can_fail_the_run() {
    let role = |verbs| {
        manifest(
            "r",
            RBAC,
            "ClusterRole",
            &format!("rules = [{{ apiGroups = [\"\"], resources = [\"pods\"], verbs = {verbs} }}]"),
        )
    };
    let crd = r#"spec = { group = "a.io", scope = "Cluster", names = { kind = "A", plural = "as" }, versions = [{ name = "v1", served = true, storage = true, schema = { openAPIV3Schema = { type = "object" } } }] }"#;
    let old = [
        manifest("old", "v1", "Namespace", ""),
        manifest(
            "data",
            "v1",
            "PersistentVolumeClaim",
            "spec = { accessModes = [\"ReadWriteOnce\"] }",
        ),
        manifest("crd", "apiextensions.k8s.io/v1", "CustomResourceDefinition", crd),
        deployment("api", ""),
        role("[\"get\"]"),
    ];
    let new = [
        deployment("other", ""),
        role("[\"*\"]"),
        config_map("a", "var.a"),
        "variable \"a\" {}".into(),
    ];
    let scratch = between(&old.concat(), &new.concat());
    let risks =
        ["deletion", "deletion", "deletion", "immutable-field", "wider-rbac", "required-value"];
    assert_eq!(column(&review(&scratch)["dangerous"], "risk"), json!(risks));
    assert!(diff(&scratch, &["--fail-on=dangerous"]).exits(1).stdout.starts_with("Dangerous\n"));
}

#[test]
fn the_base_has_its_own_settings() {
    let scratch = committed(&config_map("a", "1"));
    scratch.convert(&["--name=shop", "--accept-moves"]).exits(0);
    diff(&scratch, &["--fail-on=dangerous"])
        .exits(1)
        .says("moves from Application platform to shop");
}

#[test]
fn a_move_between_waves_gets_a_picture() {
    let a = config_map("a", "1");
    let b = config_map("b", "1");
    let later = b.replace("  manifest", "  depends_on = [kubernetes_manifest.a]\n  manifest");
    let scratch = between(&format!("{a}{b}"), &format!("{a}{later}"));
    diff(&scratch, &["--format=markdown"]).says("moves from wave 0 to 1").says("```mermaid");
    scratch.write("infra/main.tf", a + &config_map("b", "2"));
    diff(&scratch, &["--format=markdown"]).says("+ data.key: \"2\"").never_says("mermaid");
}

#[test]
fn a_release_shows_its_version_and_values() {
    let release = |version, replicas| {
        format!(
            "resource \"helm_release\" \"a\" {{\n name = \"a\"\n chart = \"a\"\n repository = \
             \"https://charts.example.com\"\n version = \"{version}\"\n values = \
             [\"web: {{replicas: {replicas}}}\"]\n}}"
        )
    };
    let scratch = between(&release("1.0.0", 1), &release("1.1.0", 2));
    diff(&scratch, &[]).exits(0).says("+ version: \"1.1.0\"").says("+ values.web.replicas: 2");
}

#[test]
fn each_environment_is_compared() {
    let scratch = Scratch::with(&format!("variable \"tag\" {{}}\n{}", config_map("a", "var.tag")));
    scratch.write("dev.tfvars", "tag = \"v1\"");
    scratch.write("prod.tfvars", "tag = \"v1\"");
    scratch.convert(&["--env=dev=dev.tfvars", "--env=prod=prod.tfvars"]).exits(0);
    scratch.commit();
    scratch.write("prod.tfvars", "tag = \"v2\"");
    assert_eq!(column(&review(&scratch)["changes"], "object"), json!(["ConfigMap web/a [prod]"]));
}

#[test]
fn an_unknown_shows_as_its_expression_and_a_secret_not_at_all() {
    let terraform = |key: &str| {
        let secret =
            manifest("s", "v1", "Secret", &format!("stringData = {{ {key} = \"hunter2{key}\" }}"));
        secret + &config_map("a", &format!("aws_vpc.a.{key}")) + "resource \"aws_vpc\" \"a\" {}"
    };
    let scratch = Scratch::with(&terraform("id"));
    scratch.convert(&["--secrets=values"]).exits(0);
    scratch.commit();
    scratch.write("infra/main.tf", terraform("arn"));
    for format in ["text", "json", "markdown"] {
        diff(&scratch, &["--format", format])
            .exits(0)
            .says("aws_vpc.a.arn")
            .says("stringData.arn")
            .never_says("hunter2");
    }
}

#[cfg(unix)]
#[test]
fn the_base_is_read_through_its_own_links_with_todays_ignored_files() {
    let terraform = "variable \"a\" {}\nmodule \"m\" {\n source = \"./m\"\n a = var.a\n}";
    let scratch = Scratch::with(terraform);
    let link = |target| std::os::unix::fs::symlink(target, scratch.path("infra/m")).unwrap();
    for version in ["v1", "v2"] {
        let module = config_map("a", &format!("\"{version}${{var.a}}\"")) + "variable \"a\" {}";
        scratch.write(&format!("{version}/main.tf"), module);
    }
    link("../v1");
    scratch.write(".gitignore", "*.tfvars");
    scratch.write("infra/terraform.tfvars", "a = \"x\"");
    scratch.commit();
    scratch.convert(&[]).exits(0);
    std::fs::remove_file(scratch.path("infra/m")).unwrap();
    std::fs::remove_dir_all(scratch.path("v1")).unwrap();
    link("../v2");
    diff(&scratch, &[]).exits(0).says("- data.key: \"v1x\"").says("+ data.key: \"v2x\"");
}

#[test]
fn a_base_without_the_terraform_is_empty_and_a_wrong_one_is_named() {
    let scratch = Scratch::new();
    scratch.commit();
    scratch.write("infra/main.tf", config_map("a", "1"));
    scratch.convert(&[]).exits(0);
    diff(&scratch, &[]).exits(0).says("1 added");
    scratch.run(&["diff", "-o", "gitops", "--base=--help"]).exits(2).says("no revision `--help`");
    scratch.write("infra/main.tf", "oops");
    assert_eq!(
        diff(&scratch, &["--format=json"]).exits(1).json()["diagnostics"][0]["code"],
        "syntax"
    );
}

#[test]
fn a_users_text_stays_text() {
    let wild = r#"a`\"]<img>@team"#;
    let role = manifest("r", RBAC, "ClusterRole", "depends = 1")
        .replace("name = \"r\"", &format!("name = \"{wild}\""))
        .replace("depends = 1", "");
    let role = role.replace("  manifest", "  depends_on = [kubernetes_manifest.a]\n  manifest");
    let scratch = between(
        &config_map("a", r#""x\n""#),
        &(config_map("a", r#""```\n</details>\u001b[2J\n""#) + &role),
    );
    let run = diff(&scratch, &["--format=markdown"]).exits(0).never_says("\x1b");
    let run =
        run.says("- `` ClusterRole a`\"]<img>@team ``\n").says("a#96;#34;#93;#60;img#62;#64;team");
    run.says("````diff\n  data.key:\n-   x\n+   ```\n+   </details>");
}

#[test]
fn a_long_text_is_shown_where_it_differs() {
    let long = |end| config_map("a", &format!("\"{}{end}\"", "é".repeat(500)));
    diff(&between(&long("old"), &long("new")), &[]).says("éold\"").says("énew\"");
}

#[test]
fn a_long_comment_is_folded_and_cut() {
    let many = |value: &str| {
        let block = config_map("c", value).replace("name = \"c\"", "name = \"c${count.index}\"");
        block.replace("  manifest", "  count = 500\n  manifest")
    };
    let scratch = between(&many("1"), &many("format(\"%0120d\", count.index)"));
    let comment = diff(&scratch, &["--format=markdown"])
        .says("<details><summary><b>Changed</b> (500)")
        .says("were cut")
        .stdout;
    assert!(comment.len() < 65_536 && comment.ends_with("</details>\n"));
    scratch.write("infra/main.tf", many("2"));
    diff(&scratch, &["--format=markdown"]).says("and 490 more").never_says("were cut");
}
