//! Terraform roots of any size.

/// Paths and their text.
pub type Root = Vec<(String, String)>;

/// Four objects that refer to one another. `@` stands for a number.
const SERVICE: &str = include_str!("service.tf.txt");
const TAG: &str = "variable \"tag\" { default = \"1.0\" }\n";
const LABELS: &str = "locals {\n  labels = { team = \"platform\", tier = \"backend\" }\n}\n";

fn numbered(text: &str, numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| text.replace('@', &number.to_string())).collect()
}

fn root<const N: usize>(files: [(&str, String); N]) -> Root {
    files.map(|(path, text)| (path.to_owned(), text)).into()
}

pub fn objects(count: usize) -> Root {
    let services = count / 4;
    let file = |first: usize| {
        (format!("apps_{first}.tf"), numbered(SERVICE, first..services.min(first + 25)))
    };
    let mut files = root([("main.tf", format!("{TAG}{LABELS}"))]);
    files.extend((0..services).step_by(25).map(file));
    files
}

pub fn megabytes_of_crds(megabytes: usize) -> Root {
    const HEAD: &str = "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: thing@s.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Thing@, plural: thing@s }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
";
    const FIELD: &str = "            field@:
              type: object
              description: |-
                Settings of the part numbered @, which the controller
                reads again whenever the object changes.
              properties:
                size: { type: integer, minimum: 0 }
";
    const MAIN: &str = r#"data "kubectl_file_documents" "crds" { content = file("crds.yaml") }

resource "kubectl_manifest" "crds" {
  for_each  = data.kubectl_file_documents.crds.manifests
  yaml_body = each.value
}
"#;
    let crd = HEAD.to_owned() + &numbered(FIELD, 0..400);
    let crds = numbered(&crd, 0..(megabytes * 1_000_000).div_ceil(crd.len()));
    root([("main.tf", MAIN.to_owned()), ("crds.yaml", crds)])
}

pub fn for_each(count: usize) -> Root {
    const BLOCK: &str = r#"resource "kubernetes_config_map_v1" "tenant" {
  for_each = local.tenants
  metadata { name = each.key }
  data = { quota = each.value.quota, tag = var.tag }
}
"#;
    let tenants = numbered("    tenant-@ = { quota = @ }\n", 0..count);
    root([("main.tf", format!("{TAG}{BLOCK}locals {{\n  tenants = {{\n{tenants}  }}\n}}\n"))])
}

pub fn module_calls(count: usize) -> Root {
    const CALL: &str = "module \"app_@\" {\n  source = \"./app\"\n  id = @\n  tag = var.tag\n}\n";
    let service = SERVICE.replace("app-@", "app-${var.id}").replace('@', "0");
    let module = format!("{TAG}{LABELS}variable \"id\" {{}}\n{service}");
    root([("main.tf", TAG.to_owned() + &numbered(CALL, 0..count)), ("app/main.tf", module)])
}

pub fn live_variables(count: usize) -> Root {
    let service =
        format!("{TAG}{SERVICE}").replace("\"tag\"", "\"tag_@\"").replace(".tag", ".tag_@");
    root([("main.tf", LABELS.to_owned() + &numbered(&service, 0..count))])
}
