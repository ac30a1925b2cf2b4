//! Units give their variables what the real Terragrunt gave them.

#[path = "../../../tests/terragrunt/cases.rs"]
#[expect(dead_code, unreachable_pub, reason = "the task that records the cases shares it")]
mod cases;

use crate::base::files::{Custody, Memory};
use crate::convert::plan::{Neighbours, Settings, outputs_of};
use crate::terraform::terragrunt::{Output, Surroundings};
use crate::terraform::value::json;

fn answer(case: &cases::Case<'_>) -> String {
    let paths: Vec<_> = case.parts.keys().map(|name| format!("/repo/{name}")).collect();
    let files = paths.iter().zip(case.parts.values()).map(|(path, text)| (&**path, &**text));
    let files =
        Memory::at(&format!("/repo/{}", case.unit()), files.chain([("/repo/.git/HEAD", "")]));
    let settings = Settings::default();
    let custody = |_: &str| Custody::InGit;
    let neighbours = Neighbours::new(&files, &settings, Surroundings::default(), &custody);
    let outputs = |folder: &str| neighbours.outputs(folder);
    let surroundings = Surroundings { outputs: &outputs, ..Surroundings::default() };
    match outputs_of(&files, &settings, &surroundings, None, &custody).map(|all| all["v"].clone()) {
        None => "error".to_owned(),
        Some(Output::AtApply | Output::Secret) => "unknown".to_owned(),
        Some(Output::Known(value)) => {
            let text = json::encode(&value).unwrap();
            serde_json::from_str::<serde_json::Value>(text.as_str().unwrap()).unwrap().to_string()
        }
    }
}

#[test]
fn every_case_gives_the_recorded_answer() {
    let cases = cases::parse(include_str!("../../../tests/terragrunt/cases.txt")).1;
    assert!(cases.len() > 90);
    let mut wrong = Vec::new();
    for case in &cases {
        let expected = case.parts.get("tf2argo").unwrap_or(&case.parts["answer"]).trim();
        let actual = answer(case);
        if actual != expected {
            wrong.push(format!("{}: {actual}, not {expected}", case.name));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
