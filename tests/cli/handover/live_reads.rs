//! What stays in Terraform and reads what only the server knows.

use super::{hand_over, holds, refused};
use crate::scratch::{Scratch, config_map};

const ADDRESS: &str = "status[0].load_balancer[0].ingress[0].ip";
const SERVICE: &str = r#"resource "kubernetes_namespace_v1" "n" {
  metadata { name = "web" }
}

resource "kubernetes_service_v1" "lb" {
  for_each = toset(["a"])
  metadata {
    name      = "lb-${each.key}"
    namespace = kubernetes_namespace_v1.n.id
  }
  spec {
    type = "LoadBalancer"
    port { port = 80 }
  }
}
"#;

#[test]
fn an_address_is_read_from_a_data_source() {
    let scratch = Scratch::with(SERVICE);
    let read = format!("kubernetes_service_v1.lb[\"a\"].{ADDRESS}");
    let readers = format!(
        "output \"o\" {{\n  value = {read}\n}}\nresource \"dns\" \"r\" {{\n  to = {read}\n}}\n"
    );
    scratch.write("infra/rest.tf", readers);
    scratch.convert(&[]).exits(0).never_says("handover-obstacle");
    super::handover(&scratch, &[]).exits(0).says("on a new cluster");
    hand_over(&scratch);
    holds(&scratch, "infra/rest.tf", &format!("value = try(data.{read}, null)\n"));
    holds(&scratch, "infra/rest.tf", &format!("to = data.{read}\n"));
    holds(
        &scratch,
        "infra/main.tf",
        "data \"kubernetes_service_v1\" \"lb\" {\n  for_each = toset([\"a\"])\n",
    );
    holds(
        &scratch,
        "infra/main.tf",
        "    name      = \"lb-${each.key}\"\n    namespace = \"web\"\n",
    );
}

#[test]
fn convert_warns_of_a_refusal_and_its_way_forward_works() {
    let uid = "output \"o\" {\n  value = kubernetes_manifest.a.object.metadata.uid\n}\n";
    let maps = ["a", "b", "c"].map(|label| config_map(label, "1"));
    let scratch = Scratch::with(&(maps.concat() + uid));
    scratch.convert(&["--keep", "kubernetes_manifest.b"]).exits(0).says("handover-obstacle");
    let said = refused(&scratch).stderr;
    let command = said.lines().find_map(|line| line.split_once(": tf2argo ")).unwrap().1;
    scratch.run(&command.split(' ').collect::<Vec<_>>()).exits(0).never_says("handover-obstacle");
    hand_over(&scratch);
    assert_eq!(scratch.read("infra/tf2argo_removed.tf").matches("from = ").count(), 1);
}
