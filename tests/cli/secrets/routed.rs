//! Plants a marker by each provenance, sends it through random Terraform to a random field, and
//! looks for it in what every command prints and in all that git would commit.

use std::fmt::Write as _;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{line_with, release, repository, secret};
use crate::scratch::{Run, Scratch, URL, config_map, manifest};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Provenance {
    IgnoredVarFile,
    EncryptedVarFile,
    IgnoredCode,
    IgnoredFile,
    EncryptedFile,
    Environment,
    Flag,
    State,
}

const PROVENANCES: [Provenance; 8] = {
    use Provenance::*;
    [
        IgnoredVarFile,
        EncryptedVarFile,
        IgnoredCode,
        IgnoredFile,
        EncryptedFile,
        Environment,
        Flag,
        State,
    ]
};

/// The one thing that gives the secret away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sign {
    Name,
    Field,
    Content,
}

/// Each gives a string from the string `IN`.
const ROUTES: &[&str] = &[
    "upper(IN)",
    "trimspace(IN)",
    "base64encode(IN)",
    r#""a-${IN}-${var.live}""#,
    r#"format("%s.b", IN)"#,
    r#"replace(IN, "~", "-")"#,
    "jsonencode({ a = IN })",
    "yamlencode([IN])",
    r#"lookup({ a = IN }, var.live, "b")"#,
    r#"var.live == "a" ? IN : "b""#,
    r#"var.live == "b" ? IN : "b""#,
    r#"try(IN, "b")"#,
    r#"coalesce(IN, "b")"#,
    r#"join("-", [for item in [IN, "b"] : item])"#,
    r#"merge({ a = "b" }, { c = IN }).c"#,
    r#"templatefile("text.tftpl", { a = IN })"#,
    "MODULE",
];

#[derive(Debug, Clone, Copy)]
enum Field {
    ConfigMap,
    Annotation,
    Environment,
    Text,
    Set,
    Values,
    Secret,
}

const FIELDS: &[Field] = {
    use Field::*;
    &[ConfigMap, Annotation, Environment, Text, Set, Values, Secret]
};

#[derive(Debug, Clone)]
struct Plant {
    sign: Sign,
    routes: Vec<&'static str>,
    field: Field,
}

fn plant() -> impl Strategy<Value = Plant> {
    let signs = select(&[Sign::Name, Sign::Field, Sign::Content][..]);
    (signs, prop::collection::vec(select(ROUTES), 0..4), select(FIELDS))
        .prop_map(|(sign, routes, field)| Plant { sign, routes, field })
}

struct Garden {
    scratch: Scratch,
    marker: &'static str,
    environment: Vec<(String, String)>,
    flags: Vec<String>,
}

impl Garden {
    fn new(marker: &'static str) -> Self {
        let start = "provider \"kubernetes\" {}\nvariable \"live\" { default = \"a\" }\n";
        let scratch = repository(&(config_map("plain", "var.live") + start));
        scratch.append(".gitignore", "private.tf\n!locked.auto.tfvars\n");
        scratch.write(".gitattributes", "locked* filter=git-crypt\n");
        scratch.write("infra/text.tftpl", "c-${a}");
        scratch.write("infra/m/main.tf", "variable \"a\" {}\noutput \"b\" { value = var.a }\n");
        Self { scratch, marker, environment: Vec::new(), flags: Vec::new() }
    }

    fn add(&mut self, number: usize, provenance: Provenance, plant: &Plant) {
        let mut value = self.source(number, provenance, plant.sign);
        let mut code = String::new();
        for (step, route) in plant.routes.iter().enumerate() {
            let name = format!("s{number}_{step}");
            if *route == "MODULE" {
                writeln!(code, "module \"{name}\" {{\nsource = \"./m\"\na = {value}\n}}").unwrap();
                value = format!("module.{name}.b");
            } else {
                writeln!(code, "locals {{ {name} = {} }}", route.replace("IN", &value)).unwrap();
                value = format!("local.{name}");
            }
        }
        // Helm reads braces in a setting as a list.
        if matches!(plant.field, Field::Set)
            && plant.routes.iter().any(|it| it.contains("jsonencode"))
        {
            value = format!("urlencode({value})");
        }
        let key = if plant.sign == Sign::Field { "password" } else { "plain" };
        code += &resource(&format!("r{number}"), plant.field, key, &value);
        self.scratch.append("infra/main.tf", &code);
    }

    /// Gives the expression that reads it.
    fn source(&mut self, number: usize, provenance: Provenance, sign: Sign) -> String {
        let name = format!("v{number}_{}", if sign == Sign::Name { "token" } else { "text" });
        let mut text = format!("{}{}", self.marker, "x".repeat(number));
        if sign == Sign::Content {
            text = format!("postgres://app:{text}@db/app");
        }
        let scratch = &self.scratch;
        let assignment = format!("{name} = \"{text}\"\n");
        match provenance {
            Provenance::IgnoredVarFile => scratch.write("infra/terraform.tfvars", assignment),
            Provenance::EncryptedVarFile => scratch.write("infra/locked.auto.tfvars", assignment),
            Provenance::Environment => self.environment.push((format!("TF_VAR_{name}"), text)),
            Provenance::Flag => self.flags.push(format!("--var={name}={text}")),
            Provenance::IgnoredCode => {
                let code = format!("variable \"{name}\" {{ default = \"{text}\" }}\n");
                scratch.write("infra/private.tf", code);
                return format!("var.{name}");
            }
            Provenance::IgnoredFile | Provenance::EncryptedFile => {
                let is_ignored = provenance == Provenance::IgnoredFile;
                let file = if is_ignored { "secrets/a.txt" } else { "locked.txt" };
                scratch.write(&format!("infra/{file}"), text);
                return format!("file(\"{file}\")");
            }
            Provenance::State => {
                let instances = [json!({ "attributes": { &name: text } })];
                let resource = json!({ "mode": "managed", "type": "acme_db", "name": "a", "instances": instances });
                let state = json!({ "version": 4, "resources": [resource] });
                scratch.write("secrets/state.json", state.to_string());
                scratch.append("infra/main.tf", "resource \"acme_db\" \"a\" {}\n");
                self.flags.push("--state=secrets/state.json".to_owned());
                return format!("acme_db.a.{name}");
            }
        }
        scratch.append("infra/main.tf", &format!("variable \"{name}\" {{}}\n"));
        format!("var.{name}")
    }

    #[track_caller]
    fn run(&self, words: &[&str]) -> Run {
        let mut command = self.scratch.command(words);
        command.args(["-o", "gitops"]).args(&self.flags).envs(self.environment.clone());
        let run = Run::of(&mut command);
        for text in [&run.stdout, &run.stderr] {
            assert_eq!(line_with(self.marker, text), None, "{words:?}");
        }
        run.never_says("secret-leak")
    }

    /// Git would store the encrypted files through a filter that is not installed here.
    #[track_caller]
    fn commit(&self) {
        self.scratch.commit();
        let all = self.scratch.git(&["grep", "--cached", "--text", "", "--", ".", ":!*locked*"]);
        assert_eq!(line_with(self.marker, &all.stdout), None);
    }
}

fn resource(label: &str, field: Field, key: &str, value: &str) -> String {
    let typed = |kind: &str, metadata: &str, rest: &str| {
        format!(
            "resource \"kubernetes_{kind}_v1\" \"{label}\" {{\nmetadata {{\nname = \
             \"{label}\"\n{metadata}\n}}\n{rest}\n}}\n"
        )
    };
    let entry = format!("{{ {key} = {value} }}");
    match field {
        Field::ConfigMap => manifest(label, "v1", "ConfigMap", &format!("data = {entry}")),
        Field::Annotation => typed("config_map", &format!("annotations = {entry}"), ""),
        Field::Environment => {
            let env = format!("env {{\nname = \"{}\"\nvalue = {value}\n}}", key.to_uppercase());
            typed(
                "pod",
                "",
                &format!("spec {{\ncontainer {{\nname = \"a\"\nimage = \"a\"\n{env}\n}}\n}}"),
            )
        }
        Field::Text => config_map(label, &format!("\"[db]\\n{key}=${{{value}}}\\n\"")),
        Field::Set => release(label, &format!("set = [{{ name = \"a.{key}\", value = {value} }}]")),
        Field::Values => release(label, &format!("values = [yamlencode({{ auth = {entry} }})]")),
        Field::Secret => secret(label, &entry),
    }
}

fn planted(marker: &'static str, plants: &[Plant]) -> Garden {
    let mut garden = Garden::new(marker);
    for (number, (provenance, plant)) in PROVENANCES.iter().zip(plants).enumerate() {
        garden.add(number, *provenance, plant);
    }
    garden
}

/// Every secret becomes a required value, and is given to the commands that talk to a cluster.
#[cfg(feature = "cluster")]
fn check_on_cluster(marker: &'static str, plants: &[Plant]) {
    let mut garden = planted(marker, plants);
    let scratch = &garden.scratch;
    let remote = "chart = \"c\"\nversion = \"1.0.0\"\nrepository = \"https://charts.example.com\"";
    scratch
        .write("infra/main.tf", scratch.read("infra/main.tf").replace(remote, "chart = \"./c\""));
    scratch.write("infra/c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n");
    scratch.write(
        "infra/c/templates/all.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  plain: {{ toYaml .Values | quote }}\n",
    );
    garden.environment.push(("KUBECONFIG".to_owned(), std::env::var("KUBECONFIG").unwrap()));
    let convert =
        ["convert", "infra", "--repo-url", URL, "--secrets=values", "--inspect", "--format=json"];
    let report = garden.run(&convert).exits(0).json();
    let mut given = json!({});
    for value in report["values"].as_array().unwrap().iter().filter(|it| it["required"] == true) {
        let place =
            value["key"].as_str().unwrap().split('.').fold(&mut given, |it, key| &mut it[key]);
        *place = marker.into();
    }
    garden.scratch.write("secrets/values.yaml", given.to_string());
    garden.commit();
    garden.run(&["handover", "--write"]).exits(0);
    garden.commit();
    for format in ["text", "json"] {
        garden.run(&["status", "--format", format]).exits(0);
    }

    garden.flags.clear();
    let values = "--values=secrets/values.yaml";
    for format in ["text", "github", "json"] {
        garden.run(&["verify", "--all", values, "--format", format]).exits(1).says("ConfigMap");
    }
    garden.run(&["adopt", "--dry-run"]).exits(1);
    garden.run(&["undo", "--dry-run", "--accept-changes", values]).exits(0);
    garden.commit();
}

fn check(marker: &'static str, mode: &str, plants: &[Plant]) {
    let mut garden = planted(marker, plants);
    let convert = ["convert", "infra", "--repo-url", URL, "--secrets", mode];
    garden.run(&convert).exits(0);
    garden.commit();
    garden.scratch.replace("infra/main.tf", "default = \"a\"", "default = \"b\"");
    for format in ["text", "json", "github"] {
        garden.run(&["check", "--format", format]).exits(1);
    }
    for format in ["text", "json", "markdown"] {
        garden.run(&["diff", "--base", "HEAD", "--format", format]).exits(0);
    }
    for format in ["json", "github"] {
        garden.run(&["convert", "--accept-moves", "--format", format]).exits(0);
    }
    garden.commit();
    for flags in [&[][..], &["--state-rm"], &["--write"]] {
        garden.run(&[&["handover"], flags].concat()).exits(0);
    }
    garden.commit();
    for format in ["text", "json"] {
        garden.run(&["status", "--offline", "--format", format]).exits(0);
    }
    garden.run(&["handover", "--tidy"]).exits(0);
    garden.run(&["handover", "--automate", "--write"]).exits(0);
    garden.commit();
    if cfg!(feature = "cluster") {
        // It takes no variables, so it must get by without those of the flags.
        garden.flags.clear();
        garden.run(&["undo", "--offline", "--yes", "--accept-changes"]).exits(0);
        garden.commit();
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(4, |cases| cases.parse().unwrap()),
        // A plain run is repeatable. With PROPTEST_CASES it draws new cases.
        rng_seed: std::env::var("PROPTEST_CASES").map_or(RngSeed::Fixed(1), |_| RngSeed::Random),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The gate does not watch for a plain word, so that one tests the planner alone.
    #[test]
    fn no_marker_gets_out(
        marker in select(&[super::MARKER, "quietmarkerword"][..]),
        mode in select(&["keep", "values", "external-secrets"][..]),
        plants in prop::collection::vec(plant(), PROVENANCES.len()),
    ) {
        check(marker, mode, &plants);
    }

    #[cfg(feature = "cluster")]
    #[test]
    #[ignore = "it needs a cluster: `cargo xtask e2e secrets` runs it"]
    fn no_marker_gets_out_on_a_cluster(plants in prop::collection::vec(plant(), PROVENANCES.len())) {
        check_on_cluster(super::MARKER, &plants);
    }
}
