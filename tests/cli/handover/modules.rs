//! Which modules are edited in place, and which are copied.

use super::{hand_over, handover, holds, refused};
use crate::scratch::{Scratch, config_map};

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  name   = \"{name}\"\n}}\n")
}

/// A ConfigMap of the given name, that holds something known only after apply.
fn module() -> String {
    let map = config_map("a", "a_b.c.arn").replace("name = \"a\"", "name = var.name");
    format!("variable \"name\" {{}}\nresource \"a_b\" \"c\" {{}}\n{map}")
}

#[test]
fn an_own_module_is_edited_and_gets_outputs() {
    let scratch = Scratch::with(&call("outer", "./outer"));
    scratch.write(
        "infra/outer/main.tf",
        "variable \"name\" {}\n".to_owned() + &call("inner", "../inner"),
    );
    scratch.write("infra/inner/main.tf", module());
    scratch.convert(&[]).exits(0);
    hand_over(&scratch);
    holds(&scratch, "infra/tf2argo.tf", "module.outer.tf2argo_module_inner.tf2argo_a_b_c.arn");
    holds(&scratch, "infra/outer/tf2argo_outputs.tf", "value = module.inner\n");
    holds(&scratch, "infra/inner/tf2argo_outputs.tf", "value = a_b.c\n");
    holds(&scratch, "infra/tf2argo_removed.tf", "module.outer.module.inner.kubernetes_manifest.a");
}

#[test]
fn a_module_that_is_kept_for_one_call_is_copied_for_the_other() {
    let scratch = Scratch::with(&(call("goes", "./m") + &call("stays", "./m")));
    scratch.write("infra/m/main.tf", module());
    scratch.convert(&["--keep", "module.stays"]).exits(0);
    hand_over(&scratch);
    assert_eq!(
        scratch.read("infra/main.tf"),
        call("goes", "./tf2argo-modules/goes") + &call("stays", "./m")
    );
    assert_eq!(scratch.read("infra/m/main.tf"), module());
    assert!(!scratch.read("infra/tf2argo-modules/goes/main.tf").contains("kubernetes_manifest"));
}

#[test]
fn a_module_outside_the_root_is_never_edited() {
    let scratch = Scratch::with(&call("m", "../common/m"));
    scratch.write("common/m/main.tf", module() + &call("other", "../other"));
    scratch.write("common/m/files/a.txt", "a");
    scratch.write("common/other/main.tf", "variable \"name\" {}\n");
    scratch.commit();
    scratch.convert(&[]).exits(0);
    let common = scratch.tree("common");
    hand_over(&scratch);
    assert_eq!(scratch.tree("common"), common);
    holds(&scratch, "infra/tf2argo-modules/m/main.tf", "source = \"../../../common/other\"");
    holds(&scratch, "infra/tf2argo-modules/m/files/a.txt", "a");
}

fn with_remote(rest: &str, module: &str) -> Scratch {
    let call =
        "module \"m\" {\n  source  = \"a/b/c\"\n  version = \"1.0.0\"\n  name    = \"m\"\n}\n";
    let scratch = Scratch::with(&[call, rest].concat());
    let record = r#"{"Key": "m", "Source": "registry.terraform.io/a/b/c", "Version": "1.0.0", "Dir": ".terraform/modules/m"}"#;
    scratch.write("infra/.terraform/modules/modules.json", format!("{{\"Modules\": [{record}]}}"));
    scratch.write("infra/.terraform/modules/m/main.tf", module);
    scratch.convert(&[]).exits(0);
    hand_over(&scratch);
    assert_eq!(scratch.read("infra/.terraform/modules/m/main.tf"), module);
    scratch
}

#[test]
fn a_remote_module_is_copied_and_loses_its_version() {
    let scratch = with_remote("", &module());
    assert_eq!(scratch.read("infra/main.tf"), call("m", "./tf2argo-modules/m"));
}

#[test]
fn a_remote_modules_own_output_needs_no_copy() {
    let module = "variable \"name\" {}\nresource \"a_b\" \"c\" { count = 1 }\noutput \"arn\" { value = try(a_b.c[0].arn, null) }\n";
    let scratch = with_remote(&config_map("a", r#""${module.m.arn}/*""#), module);
    holds(&scratch, "infra/tf2argo.tf", "module.m.arn");
    assert!(!scratch.exists("infra/tf2argo-modules"));
}

#[test]
fn a_call_goes_if_its_copy_would_be_empty() {
    let waiting = "resource \"a_b\" \"d\" {\n  depends_on = [module.m]\n}\n";
    let scratch =
        with_remote(waiting, &format!("variable \"name\" {{}}\n{}", config_map("a", "var.name")));
    assert_eq!(scratch.read("infra/main.tf"), "resource \"a_b\" \"d\" {\n}\n");
    assert!(!scratch.exists("infra/tf2argo-modules"));
    holds(&scratch, "infra/tf2argo_removed.tf", "from = module.m.kubernetes_manifest.a");
}

#[test]
fn a_copy_never_lacks_a_file_in_silence() {
    let shared = |ignored: &str| {
        let scratch = Scratch::with(&call("m", "../shared"));
        let reader =
            "resource \"a_b\" \"d\" { e = file(\"${path.module}/defaults.tfvars.json\") }\n";
        scratch.write("shared/main.tf", module() + reader);
        scratch.write("shared/defaults.tfvars.json", "{}");
        scratch.write("shared/other.tfvars", "");
        scratch.write(".gitignore", ignored);
        scratch.commit();
        scratch.convert(&[]).exits(0);
        scratch
    };
    let scratch = shared("");
    handover(&scratch, &["--write"]).exits(0).says("other.tfvars` may hold secrets");
    assert!(scratch.exists("infra/tf2argo-modules/m/defaults.tfvars.json"));
    assert!(!scratch.exists("infra/tf2argo-modules/m/other.tfvars"));
    refused(&shared("*.tfvars.json")).says("defaults.tfvars.json");
}
