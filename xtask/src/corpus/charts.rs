//! Gives generated charts to Helm, with stand-ins for their required values.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Value as Json, json};

use super::figures::{items, text};
use crate::harness::{build_dependencies, entries};
use crate::lab::Tools;
use crate::process::Run;

/// The first that the schema allows is taken.
const STRINGS: [&str; 5] = ["stand-in", "1", "true", "YQ==", "1.0.0"];

pub fn find(out: &Path) -> Result<Vec<PathBuf>> {
    let mut charts = entries(&out.join("charts"))?;
    charts.extend(["apps", "bootstrap"].map(|name| out.join(name)));
    charts.retain(|chart| chart.exists());
    Ok(charts)
}

pub fn check(tools: &Tools, chart: &Path, report: &Json, chosen: &Json) -> Result<()> {
    // The bootstrap passes its values on to the App-of-Apps.
    let is_bootstrap = chart.ends_with("bootstrap") && !chart.ends_with("charts/bootstrap");
    let described = if is_bootstrap { &chart.join("../apps") } else { chart };
    let file = described.join("values.schema.json");
    // A chart with no values has no schema.
    let schema: Json =
        if file.exists() { serde_json::from_slice(&fs::read(file)?)? } else { Json::Null };
    let mut values = json!({});
    for value in items(report, "values") {
        if value["required"] == false && described == chart {
            continue;
        }
        let steps = text(value, "key").split('.');
        let own = steps.clone().fold(&schema, |schema, step| &schema["properties"][step]);
        if !own.is_null() {
            *steps.fold(&mut values, |values, step| &mut values[step]) =
                chosen.get(text(value, "key")).cloned().unwrap_or_else(|| stand_in(own));
        }
    }
    build_dependencies(tools, chart)?;
    let runs: [(_, &[&str]); 3] = [
        (tools.command("helm"), &["template"]),
        (tools.helm4(), &["template"]),
        (tools.command("helm"), &["lint", "--strict"]),
    ];
    for (mut helm, words) in runs {
        let outcome = helm.args(words).arg(chart).arg("--values=-").outcome(&values.to_string())?;
        let lints =
            outcome.stdout.lines().filter(|line| line.starts_with("[E") || line.starts_with("[W"));
        let said: Vec<&str> = lints.chain(outcome.stderr.lines()).take(3).collect();
        ensure!(outcome.status == Some(0), "helm {}: {}", words[0], said.join(" "));
    }
    Ok(())
}

fn stand_in(schema: &Json) -> Json {
    let ty = schema["type"].as_str().or(schema["type"][0].as_str());
    let choice = items(schema, "allOf").chain([schema]).find_map(|part| part["enum"].get(0));
    match (choice, ty) {
        (Some(choice), _) => choice.clone(),
        (_, Some("boolean")) => json!(true),
        (_, Some("integer" | "number")) => {
            let above = schema["exclusiveMinimum"].as_i64().map(|bound| bound + 1);
            json!(above.max(schema["minimum"].as_i64()).unwrap_or(1).max(1))
        }
        (_, Some("array")) => match &schema["items"] {
            Json::Array(each) => each.iter().map(stand_in).collect(),
            item => json!([stand_in(item)]),
        },
        (_, Some("object")) => {
            let element = &schema["additionalProperties"];
            let named = schema["properties"].as_object().into_iter().flatten();
            let mut entries: serde_json::Map<_, _> =
                named.map(|(key, part)| (key.clone(), stand_in(part))).collect();
            let keys = items(schema, "required").filter_map(Json::as_str);
            for key in keys.chain(element.is_object().then_some(STRINGS[0])) {
                entries.entry(key).or_insert_with(|| stand_in(element));
            }
            entries.into()
        }
        _ => json!(STRINGS.into_iter().find(|string| allows(schema, string)).unwrap_or(STRINGS[0])),
    }
}

fn allows(schema: &Json, string: &str) -> bool {
    let pattern = schema["pattern"].as_str().and_then(|pattern| Regex::new(pattern).ok());
    pattern.is_none_or(|pattern| pattern.is_match(string))
        && items(schema, "allOf").all(|part| allows(part, string))
        && !(schema["not"]["pattern"].is_string() && allows(&schema["not"], string))
}
