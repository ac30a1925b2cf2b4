//! Variables, locals, modules and instances.

use super::{holding, object, run, run_with};
use crate::terraform::config::VariableArgument;

/// What the ConfigMap of [`holding`] has with the given values.
#[track_caller]
fn check(expression: &str, rest: &str, expected: &str) {
    let converted = run(&(holding(expression) + rest));
    let body = converted.block("it").instances[0].payload.content();
    assert_eq!(body.at(&["data", "key"]).unwrap().as_str(), Some(expected));
}

#[test]
fn optional_attributes_take_their_defaults_at_every_depth() {
    let variable = r#"variable "a" {
      type    = list(object({ b = optional(object({ c = optional(number, 3), d = optional(string) }), {}) }))
      default = [{}, { b = { c = null, d = 1 } }]
    }"#;
    check("jsonencode(var.a)", variable, r#"[{"b":{"c":3,"d":null}},{"b":{"c":3,"d":"1"}}]"#);
}

#[test]
fn null_gives_way_to_the_default_only_where_it_is_not_allowed() {
    let rest = "module \"m\" {\n source = \"./m\"\n a = null\n b = null\n}\n//- m/main.tf\n\
        variable \"a\" { default = 1 }\nvariable \"b\" {\n default = 2\n nullable = false\n}\n\
        output \"both\" { value = [var.a, var.b] }";
    check("jsonencode(module.m.both)", rest, "[null,2]");
}

#[test]
fn later_sources_of_a_variable_win() {
    let names = ["a", "b", "c", "d"];
    let declared: String = names.iter().flat_map(|name| ["variable \"", name, "\" {}\n"]).collect();
    let files = "//- terraform.tfvars\nb = \"file\"\nc = \"file\"\n//- x.auto.tfvars\nc = \"auto\"\nd = \"auto\"\n";
    let converted = run_with(
        &(holding("\"${var.a} ${var.b} ${var.c} ${var.d}\"") + &declared + files),
        |settings| {
            settings.variables.environment = names.map(|name| (name.into(), "env".into())).into();
            settings.variables.arguments =
                vec![VariableArgument::Var { name: "d".into(), text: "flag".into() }];
        },
    );
    converted.has("charts/platform/values.yaml", "a: env\n\nb: file\n\nc: auto\n\nd: flag\n");
}

#[test]
fn what_no_object_needs_is_never_evaluated() {
    let rest = "locals { broken = file(\"missing\") }\nprovider \"kubernetes\" { host = local.nowhere }\n\
        resource \"aws_vpc\" \"a\" { cidr_block = 1 + \"x\" }\nvariable \"unused\" {\n type = number\n default = \"x\"\n}\n\
        module \"m\" { source = \"./m\" }\n//- m/main.tf\noutput \"good\" { value = path.module }\noutput \"bad\" { value = [][0] }";
    check("\"${module.m.good} ${terraform.workspace}\"", rest, "m default");
}

#[test]
fn modules_may_feed_each_other_through_different_outputs() {
    let rest = "module \"a\" {\n source = \"./m\"\n x = module.b.own\n}\nmodule \"b\" {\n source = \"./m\"\n x = module.a.own\n}\n\
        //- m/main.tf\nvariable \"x\" {}\noutput \"own\" { value = \"o\" }\noutput \"echo\" { value = var.x }";
    check("\"${module.a.echo}${module.b.echo}\"", rest, "oo");
}

#[test]
fn instances_have_terraforms_addresses() {
    let inner = object("it", "ConfigMap", "", "count = 2")
        .replace("name = \"it\"", "name = \"${var.name}-${count.index}\"");
    let converted = run(&format!(
        "module \"m\" {{\n source = \"./m\"\n for_each = toset([\"x\"])\n name = each.key\n}}\n//- m/main.tf\nvariable \"name\" {{}}\n{inner}"
    ));
    let expected = [0, 1].map(|index| format!("module.m[\"x\"].kubernetes_manifest.it[{index}]"));
    assert_eq!(converted.block("it").addresses, expected);
    converted.has("templates/m/configmap-it.yaml", "name: x-1");
}

#[test]
fn another_resources_attributes_come_from_its_configuration() {
    let rest = "resource \"kubernetes_service\" \"a\" {\n metadata { name = \"db\" }\n spec {\n port { port = 5432 }\n }\n}\n";
    check(
        "\"${kubernetes_service.a.id}:${kubernetes_service.a.spec.0.port.0.port}\"",
        rest,
        "default/db:5432",
    );
}

#[test]
fn try_does_not_hide_the_error_of_a_local() {
    run_with(&(holding("try(local.a, \"b\")") + "locals { a = [][0] }"), |_| {})
        .says(&["evaluation 10"]);
}
