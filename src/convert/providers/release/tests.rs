use std::io::Write;

use super::*;
use crate::base::diagnostic::{Code, Sources};
use crate::base::files::Memory;
use crate::terraform::config;
use crate::terraform::eval::Query;
use crate::terraform::yaml::testing::{evaluate, evaluate_expression};

const REMOTE: &str = "chart = \"c\"\nrepository = \"https://r\"\nversion = \"1.0.0\"";

type Lowered = (Result<Release, Stop>, Vec<Code>);

fn lower_with(arguments: &str, files: &[(&str, &[u8])]) -> Lowered {
    let block = format!("resource \"helm_release\" \"r\" {{\nname = \"r\"\n{arguments}\n}}");
    let files = Memory::new(files.iter().copied().chain([("main.tf", block.as_bytes())]));
    let sources = Sources::default();
    let (module, problems) = config::load(&files, &sources);
    assert_eq!(problems, []);
    let resource = module.resources.values().next().unwrap();
    let object = |body: &crate::terraform::syntax::ast::Body| {
        Value::object(
            body.attributes
                .iter()
                .map(|one| (one.name.clone(), evaluate_expression(&one.value, &sources))),
        )
    };
    let mut arguments = object(&resource.body);
    for block in &resource.body.blocks {
        let all =
            Value::tuple(resource.body.blocks_of(&block.kind).map(|block| object(&block.body)));
        arguments = arguments.with(&[&block.kind], Some(all)).unwrap();
    }
    let mut context = Context {
        resource,
        arguments,
        files: &files,
        local_charts: &super::LocalCharts::default(),
        default_namespace: "other",
        diagnostics: Vec::new(),
    };
    (lower(&mut context), context.diagnostics.iter().map(|diagnostic| diagnostic.code).collect())
}

fn check_with(
    arguments: &str,
    files: &[(&str, &[u8])],
    show: fn(&Release) -> Vec<String>,
    expected: &str,
) {
    let (result, codes) = lower_with(arguments, files);
    let mut shown = match result {
        Ok(release) => show(&release),
        Err(Stop::Failed) => Vec::new(),
        Err(Stop::Kept(_)) => vec!["kept".into()],
        Err(Stop::NeedsKnown { .. }) => vec!["needs known".into()],
    };
    shown.extend(codes.iter().map(ToString::to_string));
    assert_eq!(shown.join(" | ").replace("var.", ""), expected, "{arguments}");
}

fn show_values(release: &Release) -> Vec<String> {
    let ReleaseValues { layers, inline, parameters } = &release.values;
    let layers = layers.iter().map(|layer| {
        assert!(layer.values.is_wholly_known() && !layer.values.holds_secret());
        format!(
            "{}{} {}",
            layer.name,
            if layer.text.is_some() { " copied" } else { "" },
            layer.values
        )
    });
    let parameters = parameters.iter().map(|Parameter { name, value, force_string }| {
        format!("--set{} {name}={value}", if *force_string { "-string" } else { "" })
    });
    layers
        .chain((!merge::is_empty(inline)).then(|| format!("inline {inline}")))
        .chain(parameters)
        .collect()
}

fn check(arguments: &str, expected: &str) {
    check_with(&format!("{REMOTE}\n{arguments}"), &[], show_values, expected);
}

/// `settings` are `name=value` pairs, where the value is Terraform.
fn check_set(values: &str, settings: &[&str], expected: &str) {
    let pairs = settings.iter().map(|setting| setting.split_once('=').unwrap());
    let list: Vec<_> =
        pairs.map(|(name, value)| format!("{{ name = {name:?}, value = {value} }}")).collect();
    check(&format!("values = [{values}]\nset = [{}]", list.join(", ")), expected);
}

#[test]
fn copies_only_text_that_a_person_wrote() {
    check(r##"values = [file("f/prod.yaml"), null, "", "# c"]"##, "prod copied { a = 1 }");
    check(
        "values = [yamlencode({ a = 1 }), jsonencode({ a = 2 })]",
        "values { a = 1 } | values { a = 2 }",
    );
    check(r#"values = ["a: 1\n---\nb: 2"]"#, "values { a = 1 }");
    check(r#"values = ["a: |\n  x"]"#, r#"values { a = "x" }"#);
    check(r#"values = ["- a"]"#, "evaluation");
}

#[test]
fn keeps_inline_only_the_unknowns_that_survive() {
    check(
        r#"values = ["a: {x: ${n}, z: 1}\nl: [1, ${n}]"]"#,
        "values { a = { z = 1 } } | inline { a = { x = n }, l = [1, n] }",
    );
    check(r#"values = ["a: {x: ${n}}", "a: {x: null}"]"#, "values copied { a = { x = null } }");
    check(
        r#"values = ["a: {x: 1}", yamlencode({ a = m })]"#,
        "values copied { a = { x = 1 } } | inline { a = m }",
    );
    check(r#"values = compact(["", yamlencode({ a = s })])"#, "inline { a = s }");
    check(r#"values = ["a: 1", s]"#, "values copied { a = 1 } | inline yamldecode(s)");
    check(r#"values = [b ? "a: 1" : "", "a: 2\nc: ${n}"]"#, "values { a = 2 } | inline { c = n }");
    check(
        r#"values = ["c: ${n}", b ? "a: 1" : ""]"#,
        "inline merge({ c = n }, b ? { a = 1 } : {})",
    );
    check(
        r#"values = ["a: {x: ${n}}", b ? "a: {z: 1}" : ""]"#,
        "inline b ? { a = { x = n, z = 1 } } : { a = { x = n } }",
    );
}

#[test]
fn an_unknown_under_a_map_prevents_a_merge() {
    check(r#"values = [yamlencode({ a = m }), "a: {x: 1}"]"#, "needs known");
    check(r#"values = ["a: {x: ${n}}", yamlencode({ a = m })]"#, "needs known");
    check(r#"values = [s, "a: 1"]"#, "needs known");
    check("values = l", "needs known");
    check(r#"values = ["${s}: 0644"]"#, "needs known");
}

#[test]
fn only_integers_need_a_parameter() {
    check_set(
        "",
        &["a.b=true", "a.c=1.5", "d=null", "e.f=2"],
        r#"set { a = { b = true, c = "1.5" }, d = "" } | --set e.f="2""#,
    );
    check_set("", &["a=1", r#"a="x""#], r#"set { a = "x" }"#);
    check_set("", &[r#"a\.b="{1,$x}""#], r#"--set a\.b="{1,$$x}""#);
    check_set(r#""a: ${n}""#, &["a=1"], r#"--set a="1""#);
    check(r#"set = [{ name = "a", value = 1, type = "string" }]"#, r#"set { a = "1" }"#);
}

#[test]
fn edits_lists_in_place() {
    check_set(
        r#""l: [{a: 1}, 2]""#,
        &[r#"l[0].b="x""#, "l[0].c=3", r#"l[3]="z""#],
        r#"values copied { l = [{ a = 1 }, 2] } | set { l = [{ a = 1, b = "x" }, 2, null, "z"] } | --set l[0].c="3""#,
    );
    check_set("", &[r#"l="{1,2}""#, r#"l[0]="x""#], r#"set { l = ["x", null] } | --set l[1]="2""#);
    check_set("", &[&format!("l{}=1", "[65536]".repeat(8))], "limit");
    check_set(r#""a: 1""#, &["a.b=1"], "invalid-release");
}

#[test]
fn edits_an_unknown_with_parameters() {
    check_set("s", &[r#"a.b="x\\,z""#], r#"inline yamldecode(s) | --set a.b="x\\,z""#);
    check_set("yamlencode({ l = l })", &[r#"l[0]="x""#], r#"inline { l = l } | --set l[0]="x""#);
}

#[test]
fn types_the_holes_of_settings() {
    check_set(
        "",
        &["a=b", r#"c="x-${n}""#],
        r#"inline { a = tostring(b) == null ? "" : b, c = "x-${n}" }"#,
    );
    check_set(
        "",
        &["a=n", "c=s"],
        r#"--set a=tostring(n) == null ? "" : tostring(n) | --set c=s == null ? "" : replace(s, "$", "$$")"#,
    );
    check_set("", &[r#"a=b ? "true" : "x""#], r#"inline { a = b ? true : "x" }"#);
    check_set("", &["a=b ? 1 : 2"], r#"--set a=b ? "1" : "2""#);
    check_set("", &[r#"a="${s},c=1""#], "needs known");
    check(r#"set = [{ name = s, value = "x" }]"#, "needs known");
}

#[test]
fn reads_lists_and_literals() {
    check(
        r#"set_list = [{ name = "l", value = ["a,b", null, ""] }]"#,
        r#"set { l = ["a", "b", ""] }"#,
    );
    check("set_list {\nname = \"l\"\nvalue = [\"a\", \"\"]\n}", r#"set { l = ["a"] }"#);
    check(
        r#"set_list = [{ name = "l", value = l }]"#,
        r#"--set l="{${replace(join(",", l), "$", "$$")}}""#,
    );
    check(
        "values = [\"a: {x: 1}\"]\nset = [{ name = \"a\", value = \"{z: 010}\", type = \"literal\" }]",
        "set { a = { z = 8 } }",
    );
}

#[test]
fn blocks_have_no_order() {
    let block = |value| format!("set {{\nname = \"a\"\nvalue = \"{value}\"\n}}\n");
    check(&(block("x") + &block("x")), r#"set { a = "x" }"#);
    check(&(block("x") + &block("z")), "kept");
}

#[test]
fn no_secret_reaches_a_layer() {
    for arguments in [
        r#"values = [sensitive("a: 1")]"#,
        r#"values = sensitive(["a: 1"])"#,
        "values = [yamlencode({ a = [sensitive(1)], b = s })]",
        "values = [sensitive(\"a: [x]\")]\nset = [{ name = \"a[1]\", value = \"z\" }]",
        r#"set = [{ name = "a", value = sensitive("x") }]"#,
        r#"set = [{ name = "a", value = sensitive(1) }]"#,
        r#"set_list = [{ name = "a", value = [sensitive("x")] }]"#,
        r#"set_sensitive = [{ name = "a", value = "x-${secret}" }]"#,
        "set_wo = [{ name = \"a\", value = secret }]\nset_wo_revision = 1",
    ] {
        let release = lower_with(&format!("{REMOTE}\n{arguments}"), &[]).0.unwrap();
        let ReleaseValues { layers, inline, parameters } = &release.values;
        assert!(layers.is_empty(), "{arguments}");
        assert!(inline.holds_secret() || parameters[0].value.holds_secret(), "{arguments}");
    }
    check(r#"set_wo = [{ name = "a", value = secret }]"#, "");
}

#[test]
fn checks_the_arguments() {
    check("wait = false\natomic = true\ntimeout = 5", "");
    check("disable_webhooks = true", "no-counterpart");
    check("namspace = \"a\"", "unknown-argument");
    check("postrender {\nbinary_path = \"x\"\n}", "kept");
    check(r#"set = [{ name = "a", value = "x,y" }]"#, "invalid-release");
}

fn show_chart(release: &Release) -> Vec<String> {
    let chart = match &release.chart {
        Chart::Remote { repository, name, version } => format!("{repository} {name} {version}"),
        Chart::Local(chart) => chart.files.keys().cloned().collect::<Vec<_>>().join(" "),
    };
    [chart].into_iter().chain(release.needs_credentials.then(|| "login".into())).collect()
}

fn check_source(repository: &str, chart: &str, expected: &str) {
    let arguments =
        format!("repository = \"{repository}\"\nchart = \"{chart}\"\nversion = \"1.0.0\"");
    check_with(&arguments, &[], show_chart, expected);
}

#[test]
fn finds_remote_charts() {
    check_source("https://u:${secret}@h/p", "c", r#""https://h/p" "c" "1.0.0" | login"#);
    check_source("oci://h/p/", "c", r#""h/p" "c" "1.0.0""#);
    check_source("oci://${s}.ecr", "c", r#""${s}.ecr" "c" "1.0.0""#);
    check_source("", "oci://h:5000/p/c:2", r#""h:5000/p" "c" "2""#);
    check_source("https://h", "a/c", "invalid-release");
    check_source("https://h", "${s}", "needs known");
    for (repository, chart) in [
        ("", "a/c"),
        ("a", "c"),
        ("", "https://h/c.tgz"),
        ("s3://b", "c"),
        ("https://h", "argo-cd"),
        ("", "oci://h/cilium"),
    ] {
        check_source(repository, chart, "kept");
    }
    check_with("chart = \"oci://h/c\"", &[], show_chart, r#""h" "c" "*" | missing-version"#);
}

#[test]
fn knows_argo_cd() {
    let is = |chart| is_argocd(&evaluate(&format!("{{ chart = \"{chart}\" }}")));
    assert!(
        is("argo-cd")
            && is("argo/argo-cd")
            && is("oci://${s}/argo-cd:7")
            && is("./argo-cd-7.1.0.tgz")
    );
    assert!(!is("argocd-apps") && !is("${s}argo-cd"));
}

#[test]
fn copies_a_folder_without_what_is_ignored() {
    let files: [(&str, &[u8]); 6] = [
        ("c/Chart.yaml", b"name: c"),
        ("c/.helmignore", b"# c\n*.md\nci/\n"),
        ("c/templates/a.md", b""),
        ("c/templates/ci", b""),
        ("c/ci/a.yaml", b""),
        ("c/terraform.tfstate.backup", b""),
    ];
    check_with("chart = \"./c\"", &files, show_chart, ".helmignore Chart.yaml templates/ci");
    check_with(REMOTE, &files[..1], show_chart, "Chart.yaml | provider-quirk");
    check_with("chart = \".\"", &[("Chart.yaml", b"name: c")], show_chart, "Chart.yaml");
    check_with("chart = \"./d\"", &files, show_chart, "file");
}

#[test]
fn bundles_a_dependency_from_a_folder() {
    let check = |more: &str, expected| {
        let chart =
            format!("name: c\ndependencies:\n- {{name: d, repository: file://../d}}\n{more}");
        let files: [(&str, &[u8]); 2] =
            [("c/Chart.yaml", chart.as_bytes()), ("d/Chart.yaml", b"name: d")];
        check_with("chart = \"./c\"", &files, show_chart, expected);
    };
    check("", "Chart.yaml charts/d/Chart.yaml");
    check("- {name: e, repository: https://h}", "kept");
}

#[test]
fn unpacks_an_archive() {
    let check = |name: &str, expected| {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(7);
        header.set_cksum();
        let mut archive = tar::Builder::new(Vec::new());
        archive.append(&header, &b"name: c"[..]).unwrap();
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(&archive.into_inner().unwrap()).unwrap();
        check_with(
            "chart = \"./c.tgz\"",
            &[("c.tgz", &packed.finish().unwrap())],
            show_chart,
            expected,
        );
    };
    check("c/Chart.yaml", "Chart.yaml");
    check("c/../Chart.yaml", "invalid-release");
}

fn show_kinds(release: &Release) -> Vec<String> {
    let list = |kinds: &[crate::convert::kubernetes::GroupKind]| {
        kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    };
    vec![list(&release.brings), list(&release.uses), release.crds.len().to_string()]
}

#[test]
fn finds_the_kinds_of_a_release() {
    let crd = b"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: w}\nspec:\n  group: g.io\n  names: {kind: W}\n";
    let files: [(&str, &[u8]); 3] = [
        ("c/Chart.yaml", b"name: c"),
        ("c/crds/w.yaml", crd),
        ("c/templates/a.yaml", b"apiVersion: h.io/v1\nkind: X\nspec: {{ .x }}"),
    ];
    check_with(
        "chart = \"./c\"",
        &files,
        show_kinds,
        "W.g.io | CustomResourceDefinition.apiextensions.k8s.io X.h.io | 1",
    );
    check_with("chart = \"./c\"\nskip_crds = true", &files, show_kinds, " | X.h.io | 0");
    check_with("chart = \"oci://h/base:1\"", &[], show_kinds, "*.*.istio.io |  | 0");
    let raw = r#"values = [yamlencode({ resources = [{ apiVersion = "h.io/v1", kind = "X", metadata = { name = s } }] })]"#;
    check_with(&format!("{REMOTE}\n{raw}"), &[], show_kinds, " | X.h.io | 0");
}

#[test]
fn attributes_come_from_the_configuration() {
    let name = config::ResourceName {
        mode: config::Mode::Managed,
        kind: "helm_release".into(),
        label: "r".into(),
    };
    let query = Query {
        name: &name,
        arguments: &evaluate(
            r#"{ name = "r", chart = "c", version = null, repository_password = "p" }"#,
        ),
        external: &evaluate("x"),
        files: &Memory::new([("a", "")]),
        render: &|_, _, _| unreachable!(),
    };
    let value = attributes(&query).unwrap();
    let at = |keys: &[&str]| value.part(&Path::of(keys));
    assert_eq!(at(&["id"]), Some("r".into()));
    assert_eq!(at(&["metadata", "name"]), Some("r".into()));
    assert_eq!(at(&["metadata", "0", "namespace"]), Some("default".into()));
    assert_eq!(at(&["version"]), None);
    assert!(at(&["repository_password"]).unwrap().is_sensitive());
}
