use std::rc::Rc;

use super::{
    Assigned, Given, Module, Origin, Repetition, Resource, VariableArgument, assignments,
    find_roots, load,
};
use crate::base::diagnostic::{Exposure, Sources};
use crate::base::files::Memory;
use crate::terraform::syntax::ast::{Body, ExprKind};

type Folder<'a> = &'a [(&'a str, &'a str)];

struct Loaded {
    module: Rc<Module>,
    sources: Sources,
    problems: Vec<String>,
}

fn loaded(files: Folder) -> Loaded {
    let sources = Sources::default();
    let (module, diagnostics) = load(&Memory::new(files.iter().copied()), &sources);
    let problems = diagnostics.iter().map(|problem| {
        let (file, line) = sources.place(problem.span.unwrap());
        format!("{file}:{line}: {}: {}", problem.code, problem.message)
    });
    Loaded { module, problems: problems.collect(), sources }
}

impl Loaded {
    #[track_caller]
    fn resource(&self) -> &Resource {
        assert_eq!(self.problems, [""; 0]);
        self.module.resources.values().next().unwrap()
    }

    /// Attributes with their source text, then blocks.
    fn outline(&self, body: &Body) -> String {
        let attributes = body
            .attributes
            .iter()
            .map(|a| format!("{}={}", a.name, self.sources.text(a.value.span)));
        let blocks = body
            .blocks
            .iter()
            .map(|b| format!("{}{}{{{}}}", b.kind, b.labels.concat(), self.outline(&b.body)));
        attributes.chain(blocks).collect::<Vec<_>>().join(" ")
    }
}

#[track_caller]
fn check(files: Folder, problems: &[&str]) {
    assert_eq!(loaded(files).problems, problems);
}

fn ignored(resource: &Resource) -> Vec<String> {
    resource.lifecycle.ignore_changes.iter().map(|path| path.steps.to_string()).collect()
}

#[test]
fn meta_arguments_leave_the_body() {
    let code = r#"resource "kubernetes_x" "a" {
      count      = 2
      provider   = kubernetes.east
      depends_on = [b.c]
      kept       = 1
      provisioner "local-exec" {}
      lifecycle {
        prevent_destroy = true
        ignore_changes  = [metadata[0].labels["a/b"], spec.0.replicas]
      }
    }"#;
    let loaded = loaded(&[("main.tf", code)]);
    let resource = loaded.resource();
    assert_eq!(loaded.outline(&resource.body), "kept=1");
    assert_eq!(resource.provider.to_string(), "kubernetes.east");
    assert!(
        matches!(resource.repetition, Repetition::Count(_)) && resource.lifecycle.prevent_destroy
    );
    assert_eq!(ignored(resource), [r#"metadata[0].labels["a/b"]"#, "spec[0].replicas"]);
}

#[test]
fn old_code_quotes_its_references() {
    let code = r#"variable "v" { type = "list" }
    resource "kubernetes_x" "a" {
      provider   = "kubernetes.east"
      depends_on = ["b.c", "${d.e}"]
      lifecycle { ignore_changes = ["metadata.0.name", "*"] }
    }"#;
    let loaded = loaded(&[("main.tf", code)]);
    let resource = loaded.resource();
    let needs: Vec<_> =
        resource.depends_on.iter().map(|need| loaded.sources.text(need.span)).collect();
    assert_eq!(needs, ["b.c", "d.e"]);
    assert_eq!(ignored(resource), ["metadata[0].name", ""]);
    assert!(matches!(
        loaded.module.variables["v"].constraint.as_ref().unwrap().kind,
        ExprKind::Call(_)
    ));
}

#[test]
fn blocks_that_describe_no_object_are_passed_over() {
    let code = "moved {}\nimport {}\nremoved {}\ncheck \"a\" {\n data \"b\" \"c\" {}\n}\nephemeral \"d\" \"e\" {}";
    assert_eq!(loaded(&[("main.tf", code)]).resource().name.to_string(), "ephemeral.d.e");
}

#[test]
fn json_gives_blocks_only_around_dynamic() {
    let code = r#"{"//": "note", "resource": {"kubernetes_x": {"a": {
      "metadata": {"name": "n"}, "depends_on": ["b.c"], "lifecycle": {"ignore_changes": "all"},
      "spec": [{"type": 1, "port": {"n": 2},
                "dynamic": {"port": {"for_each": "${var.p}", "iterator": "it", "content": {"n": 3}}}}]}}}}"#;
    let loaded = loaded(&[("main.tf.json", code)]);
    assert_eq!(
        loaded.outline(&loaded.resource().body),
        r#"metadata={"name": "n"} spec{type=1 port{n=2} dynamicport{for_each="${var.p}" iterator=it content{n=3}}}"#
    );
    assert_eq!(ignored(loaded.resource()), [""]);
}

#[test]
fn json_strings_are_templates_except_in_a_variable() {
    let code = r#"{"variable": {"v": {"type": "map(string)", "default": "${a}"}}, "locals": [{"l": "${a}"}],
      "terraform": {"required_providers": {"k": {"source": "a/kubectl"}}}}"#;
    let module = loaded(&[("main.tf.json", code)]).module;
    assert_eq!(&**module.variables["v"].default.as_ref().unwrap().as_text().unwrap(), "${a}");
    assert!(matches!(module.variables["v"].constraint.as_ref().unwrap().kind, ExprKind::Call(_)));
    assert!(matches!(module.locals["l"].bare().kind, ExprKind::Variable(_)));
}

#[test]
fn an_override_replaces_arguments_and_whole_blocks() {
    let base = "resource \"a\" \"b\" {\n x = 1\n y = 1\n dynamic \"p\" {}\n q {}\n lifecycle { prevent_destroy = true }\n}";
    let changes =
        "resource \"a\" \"b\" {\n y = 2\n p { z = 2 }\n lifecycle { ignore_changes = [x] }\n}";
    let loaded = loaded(&[("main.tf", base), ("a_override.tf", changes)]);
    assert_eq!(loaded.outline(&loaded.resource().body), "x=1 y=2 q{} p{z=2}");
    assert!(loaded.resource().lifecycle.prevent_destroy);
    assert_eq!(ignored(loaded.resource()), ["x"]);
    check(
        &[("override.tf", "locals { a = 1 }")],
        &["override.tf:1: invalid-configuration: there is no `local.a` to override"],
    );
}

#[test]
fn tofu_files_hide_their_twins_and_hidden_files_are_skipped() {
    let files =
        [("a.tf", "!"), ("a.tofu", "resource \"a\" \"b\" {}"), (".#a.tf", "!"), ("a.tf~", "!")];
    assert_eq!(loaded(&files).resource().name.to_string(), "a.b");
}

#[test]
fn mistakes_in_declarations() {
    let cases = [
        (
            "variable \"a\" {}\nvariable \"a\" {}",
            "2: invalid-configuration: `var.a` is declared twice",
        ),
        (
            "resources \"a\" \"b\" {}",
            "1: invalid-configuration: Terraform has no `resources` block; did you mean `resource`?",
        ),
        ("resource \"a\" {}", "1: invalid-configuration: a `resource` block takes two labels"),
        ("resource \"a\" \"../b\" {}", "1: invalid-configuration: `../b` is not a valid name"),
        (
            "variable \"a\" { sensitve = true }",
            "1: unknown-argument: this block takes no `sensitve`; did you mean `sensitive`?",
        ),
        ("output \"a\" {}", "1: invalid-configuration: this `output` block has no `value`"),
        (
            "data \"a\" \"b\" {\n count = 1\n for_each = {}\n}",
            "3: invalid-configuration: a block cannot have both `count` and `for_each`",
        ),
    ];
    for (code, problem) in cases {
        check(&[("main.tf", code)], &[&format!("main.tf:{problem}")]);
    }
}

#[test]
fn enabled_is_refused_only_where_it_would_change_the_objects() {
    let code = |kind| format!("resource {kind} a {{\n lifecycle {{ enabled = var.on }}\n}}");
    check(&[("main.tofu", &code("aws_vpc"))], &[]);
    check(
        &[("main.tofu", &code("helm_release"))],
        &["main.tofu:2: invalid-configuration: `enabled` cannot be converted"],
    );
}

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n source = \"{source}\"\n{arguments}\n}}\n")
}

#[test]
fn calls_of_one_folder_share_it() {
    let code =
        call("a", "./m", "") + &call("b", "${local.here}/x/../m/", "") + "locals { here = \".\" }";
    let module = loaded(&[("main.tf", &code), ("m/main.tf", "")]).module;
    let [a, b] = ["a", "b"].map(|name| module.calls[name].module.clone().unwrap());
    assert!(Rc::ptr_eq(&a, &b));
    assert_eq!(a.folder, "m");
}

#[test]
fn mistakes_in_calls() {
    check(
        &[
            ("main.tf", &call("a", "./m", "nmae = 1")),
            ("m/main.tf", "variable name {}\nvariable size {}"),
        ],
        &[
            "main.tf:3: unknown-argument: the module `a` has no variable `nmae`; did you mean `name`?",
            "main.tf:1: invalid-configuration: the module `a` needs a value for `size`",
        ],
    );
    check(
        &[("main.tf", &call("a", "./m", "")), ("m/main.tf", &call("b", "../", ""))],
        &["m/main.tf:2: cycle: a module calls itself: . -> m -> ."],
    );
    check(
        &[("main.tf", &call("a", "./m", ""))],
        &["main.tf:2: file: there is no folder `m`; `source` starts from this file's folder"],
    );
}

#[test]
fn a_remote_module_must_be_installed_at_its_version() {
    let manifest = r#"{"Modules": [{"Key": "", "Source": "", "Dir": "."},
      {"Key": "a", "Source": "registry.terraform.io/x/y/z", "Version": "1.0.0", "Dir": ".terraform/modules/a"}]}"#;
    let with = |name, version| {
        let code = call(name, "x/y/z", version);
        let loaded = loaded(&[
            ("main.tf", &code),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/a/main.tf", ""),
        ]);
        (loaded.module.calls[name].module.is_some(), loaded.problems.concat())
    };
    assert_eq!(with("a", "version = \"~> 1.0\""), (true, String::new()));
    assert!(
        matches!(with("a", "version = \"2.0\""), (false, said) if said.contains("another source or version"))
    );
    assert!(
        matches!(with("b", ""), (false, said) if said.contains("missing-module: the module `b` is not installed"))
    );
}

#[test]
fn later_values_win() {
    let files = Memory::new([
        ("terraform.tfvars", "b = 1\nc = 1"),
        ("terraform.tfvars.json", r#"{"c": "${x}", "d": 1}"#),
        ("a.auto.tfvars.json", r#"{"d": 1, "e": 1}"#),
        ("b.auto.tfvars", "e = 1\nf = 1"),
        ("../given.tfvars", "f = 1\ng = 1"),
    ]);
    let var = |name: &str| VariableArgument::Var { name: name.into(), text: "1".into() };
    let given = Given {
        environment: vec![("a".into(), "1".into()), ("b".into(), "1".into())],
        arguments: vec![var("f"), VariableArgument::File("../given.tfvars".into()), var("g")],
    };
    let sources = Sources::default();
    let (all, errors) = assignments(&files, &sources, &given);
    let origins = all.values().map(|assignment| match &assignment.origin {
        Origin::Environment => "env",
        Origin::CommandLine => "flag",
        Origin::File(path) => path,
    });
    assert_eq!(errors, []);
    assert_eq!(
        origins.collect::<Vec<_>>().join(" "),
        "env terraform.tfvars terraform.tfvars.json a.auto.tfvars.json b.auto.tfvars ../given.tfvars flag"
    );
    let Assigned::Expression(text) = &all["c"].value else { panic!("not an expression") };
    assert_eq!(&**text.as_text().unwrap(), "${x}");
    assert_eq!(sources.file(text.span.file).exposure, Exposure::Confidential);
}

#[test]
fn roots_are_not_called() {
    let release = "resource \"helm_release\" \"a\" {}";
    let files = Memory::new([
        ("envs/prod/main.tf", call("a", "../../modules/app", "").as_str()),
        ("modules/app/main.tf", release),
        ("network/main.tf", "resource \"aws_vpc\" \"a\" {}"),
        ("network/.terraform/modules/a/main.tf", release),
        ("unit/terragrunt.hcl", ""),
    ]);
    let roots: Vec<_> = find_roots(&files).into_iter().map(|root| root.folder).collect();
    assert_eq!(roots, ["envs/prod", "network", "unit"]);
}
