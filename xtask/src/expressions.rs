//! Asks the real Terraform for the answer to each case in `tests/expressions/`.
//!
//! To add a case, append a line that has only its `expression`, and run this.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::lab::Tools;
use crate::process::Run;

const PROVIDER: &str = r#"terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
"#;

/// Rewrites every file of cases.
pub fn record() -> Result<()> {
    let tools = Tools::install()?;
    let folder = crate::root().join("tests/expressions");
    let scratch = tempfile::tempdir()?;
    std::os::unix::fs::symlink(folder.join("files").canonicalize()?, scratch.path().join("files"))?;
    for entry in fs::read_dir(&folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "jsonl") {
            continue;
        }
        let program = if path.ends_with("opentofu.jsonl") { "tofu" } else { "terraform" };
        let console = Console { folder: scratch.path(), tools: &tools, program };
        let text = fs::read_to_string(&path)?;
        let cases = text.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        let expressions = cases.iter().map(|case| case["expression"].as_str());
        let expressions: Vec<&str> =
            expressions.collect::<Option<_>>().context("a case has no `expression`")?;
        let answers = console.answers(&expressions).with_context(|| path.display().to_string())?;
        fs::write(&path, answers.join("\n") + "\n")?;
    }
    Ok(())
}

struct Console<'a> {
    folder: &'a Path,
    tools: &'a Tools,
    program: &'a str,
}

impl Console<'_> {
    /// One line of JSON for each expression.
    fn answers(&self, expressions: &[&str]) -> Result<Vec<String>> {
        let mut configuration = format!("{PROVIDER}locals {{\n  cases = {{\n");
        for (number, expression) in expressions.iter().enumerate() {
            writeln!(configuration, "e{number} = try([\n{expression}\n], [])")?;
        }
        fs::write(self.folder.join("main.tf"), configuration + "  }\n}\n")?;
        let encoded = self.ask(
            "base64encode(jsonencode({for name, case in local.cases : name => try([\
             nonsensitive(sensitive(jsonencode(case[0]))), issensitive(jsonencode(case[0]))], null)}))",
        )?;
        let results: Value =
            serde_json::from_slice(&BASE64_STANDARD.decode(encoded.trim().trim_matches('"'))?)?;
        let types = attribute_types(&self.ask("type(local.cases)")?);
        let answer = |(number, expression): (usize, &&str)| {
            let name = format!("e{number}");
            let Some([json, sensitive]) = results[&name].as_array().map(Vec::as_slice) else {
                return Ok(json!({ "expression": expression, "error": true }).to_string());
            };
            let mut case = json!({ "expression": expression, "json": json });
            let ty =
                types.get(&name).and_then(|ty| ty.strip_prefix("tuple([")?.strip_suffix(",]),"));
            let Some(ty) = ty else { bail!("no type for {expression}") };
            // The JSON tells any other type.
            if json == "null" || ["list(", "set(", "map("].iter().any(|kind| ty.contains(kind)) {
                case["type"] = ty.replace(",]", "]").replace(",}", "}").replace(",)", ")").into();
            }
            if sensitive == true {
                case["sensitive"] = true.into();
            }
            Ok(case.to_string())
        };
        expressions.iter().enumerate().map(answer).collect()
    }

    fn ask(&self, question: &str) -> Result<String> {
        let mut command = self.tools.command(self.program);
        command.args(["console", "-no-color"]).current_dir(self.folder).feed(question)
    }
}

/// The attributes of an object type as the console prints it, each without white space.
fn attribute_types(printed: &str) -> HashMap<String, String> {
    let attributes = printed.trim_end().trim_end_matches("})").split("\n    e").skip(1);
    attributes
        .filter_map(|attribute| attribute.split_once(": "))
        .map(|(number, ty)| (format!("e{number}"), ty.split_whitespace().collect()))
        .collect()
}
