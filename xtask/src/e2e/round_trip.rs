//! Any JSON-like object comes back unchanged from the emitter, Helm and Kubernetes' YAML reader.

use std::fs;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::harness::{AWKWARD, Bench, Draw, Helm, difference, rendered_objects};
use crate::process::Run;

const OBJECTS: usize = 400;
/// Beyond the awkward strings, what a chart value may not hold but a template may.
const PIECES: &[&str] = &[
    "<no value>",
    "<<",
    "\u{7f}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "\0",
    "\n",
    "{",
    "{{-",
    "-}}",
    "#",
    "...",
];
const TERRAFORM: &str = r#"
resource "kubernetes_manifest" "probe" {
  for_each = { for at, spec in jsondecode(file("specs.json")) : at => spec }
  manifest = { apiVersion = "example.com/v1", kind = "Probe", metadata = { name = "p${each.key}", namespace = "a" }, spec = each.value }
}
"#;

pub fn run(bench: &Bench) -> Result<String> {
    let mut draw = Draw(1);
    let specs: Vec<Value> = (0..OBJECTS).map(|_| object(&mut draw, 3)).collect();
    let infra = bench.scratch.join("infra");
    fs::create_dir(&infra)?;
    fs::write(infra.join("specs.json"), Value::from(specs.clone()).to_string())?;
    fs::write(infra.join("main.tf"), TERRAFORM)?;
    let mut convert = bench.tools.command(&bench.tf2argo);
    convert
        .current_dir(&bench.scratch)
        .args(["convert", "infra", "-o", "gitops", "--repo-url=file:///none", "--repo-path=gitops"])
        .run()?;
    for helm in Helm::BOTH {
        let objects = rendered_objects(bench, helm, &bench.scratch, "root.yaml")?;
        ensure!(objects.len() == OBJECTS, "Helm {helm:?} gave {} objects", objects.len());
        for object in objects.values() {
            let name = object["metadata"]["name"].as_str().unwrap_or_default();
            if let Some(difference) =
                difference(name, &specs[name[1..].parse::<usize>()?], &object["spec"])
            {
                bail!("Helm {helm:?}: {difference}");
            }
        }
    }
    Ok(format!("{OBJECTS} random objects unchanged by Helm 3 and 4"))
}

fn text(draw: &mut Draw) -> String {
    (0..=draw.below(3))
        .map(|_| if draw.below(4) == 0 { draw.one(PIECES) } else { draw.one(AWKWARD) })
        .collect()
}

fn object(draw: &mut Draw, depth: usize) -> Value {
    (0..draw.below(5)).map(|_| (text(draw), value(draw, depth))).collect()
}

fn value(draw: &mut Draw, depth: usize) -> Value {
    match draw.below(if depth == 0 { 6 } else { 8 }) {
        0 => (draw.below(2) == 0).into(),
        1 => draw.number(),
        6 => (0..draw.below(4)).map(|_| value(draw, depth - 1)).collect(),
        7 => object(draw, depth - 1),
        _ => text(draw).into(),
    }
}
