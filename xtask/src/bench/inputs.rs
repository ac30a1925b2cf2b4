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

/// As a tool that turns a CRD's YAML into HCL writes it.
pub fn lines_in_one_block(count: usize) -> Root {
    const HEAD: &str = r#"resource "kubernetes_manifest" "thing" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Thing"
    metadata   = { name = "thing", namespace = "default" }
    spec = {
"#;
    let lines = numbered("      \"field@\" = \"some description\"\n", 0..count);
    root([("main.tf", format!("{HEAD}{lines}    }}\n  }}\n}}\n"))])
}

const CONFIG_MAP: &str = r#"resource "kubernetes_config_map_v1" "part_@" {
  metadata { name = "${var.name}-@" }
}
"#;

/// `count` calls of one module of `size` objects, each after the one before.
fn modules_in_order(count: usize, size: usize) -> Root {
    let call = |at: usize| {
        let earlier = at.checked_sub(1).map(|it| format!("module.m{it}")).unwrap_or_default();
        format!(
            "module \"m{at}\" {{\n  source = \"./m\"\n  name = \"m{at}\"\n  depends_on = [{earlier}]\n}}\n"
        )
    };
    let module = format!("variable \"name\" {{}}\n{}", numbered(CONFIG_MAP, 0..size));
    root([("main.tf", (0..count).map(call).collect()), ("m/main.tf", module)])
}

pub fn chain_of_modules(count: usize) -> Root {
    modules_in_order(count, 4)
}

pub fn two_modules(objects: usize) -> Root {
    modules_in_order(2, objects / 2)
}

/// The chart has 20 templates, each of ten times as many lines as there are releases.
pub fn releases_of_one_chart(count: usize) -> Root {
    const RELEASE: &str = r#"resource "helm_release" "tenant_@" {
  name  = "tenant-@"
  chart = "./chart"
  set   = [{ name = "id", value = "t@" }]
}
"#;
    const TEMPLATE: &str =
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-@\ndata:\n";
    let mut files = root([
        ("main.tf", numbered(RELEASE, 0..count)),
        ("chart/Chart.yaml", "apiVersion: v2\nname: tenant\nversion: 1.0.0\n".to_owned()),
    ]);
    let template = TEMPLATE.to_owned() + &numbered("  key-@: {{ .Values.id }}\n", 0..count * 10);
    for at in 0..20 {
        files.push((format!("chart/templates/{at}.yaml"), numbered(&template, at..=at)));
    }
    files
}

pub fn live_variables(count: usize) -> Root {
    let service =
        format!("{TAG}{SERVICE}").replace("\"tag\"", "\"tag_@\"").replace(".tag", ".tag_@");
    root([("main.tf", LABELS.to_owned() + &numbered(&service, 0..count))])
}
