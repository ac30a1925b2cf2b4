//! Asks the real Terragrunt for the answer to each case in `tests/terragrunt/cases.txt`.

#[path = "../../tests/terragrunt/cases.rs"]
mod cases;

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use crate::lab::Tools;
use crate::process::Run;
use cases::Case;

/// Asks again for those whose names hold `filter`, and for those that have no answer.
pub fn record(filter: &str) -> Result<()> {
    let tools = Tools::install()?;
    let file = crate::root().join("tests/terragrunt/cases.txt");
    let text = fs::read_to_string(&file)?;
    let (heading, cases) = cases::parse(&text);
    let mut recorded = heading.to_owned();
    for case in &cases {
        let answer = match case.parts.get("answer") {
            Some(known) if !case.name.contains(filter) => known.trim().to_owned(),
            _ => answer(&tools, case).context(case.name.to_owned())?,
        };
        write!(recorded, "\n=== {}\n--- answer\n{answer}\n", case.text)?;
    }
    Ok(fs::write(file, recorded)?)
}

fn answer(tools: &Tools, case: &Case<'_>) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let top = scratch.path().canonicalize()?;
    for (name, content) in &case.parts {
        fs::create_dir_all(top.join(name).parent().unwrap_or(&top))?;
        fs::write(top.join(name), content)?;
    }
    tools.command("git").arg("init").current_dir(&top).run()?;
    let terragrunt = |folder: &str, words: &[&str]| {
        let mut command = tools.command("terragrunt");
        command.env("TG_EXPERIMENT", "stack-dependencies");
        command.args(words).current_dir(top.join(folder)).run()
    };
    if case.parts.contains_key("live/terragrunt.stack.hcl") {
        terragrunt("live", &["stack", "generate"])?;
    }
    let apply = ["apply", "-auto-approve", "-input=false"];
    if case.parts.contains_key("live/base/terragrunt.hcl") {
        terragrunt("live/base", &apply)?;
    }
    let output = terragrunt(case.unit(), &apply)
        .and_then(|_| terragrunt(case.unit(), &["output", "-json", "v"]))
        .and_then(|text| Ok(serde_json::from_str::<Json>(&text)?));
    Ok(match output {
        Ok(value) => value.to_string().replace(&*top.to_string_lossy(), "/repo"),
        Err(error) => {
            println!("{}: {error:#}", case.name);
            "error".to_owned()
        }
    })
}
