mod coverage;
mod lifecycle;
mod live;
mod objects;
mod pods;
mod references;

use crate::convert::providers::manifest::testing::{self, Lowered};

/// HCL for a resource in which `;` stands for a line break and each brace has its own line.
/// An object or template is written with `<` and `>` for its braces.
fn source(kind: &str, body: &str) -> String {
    let body = body.replace(';', "\n").replace('{', "{\n").replace('}', "\n}\n");
    let body = body.replace('<', "{").replace("=>", "=~").replace('>', "}").replace("=~", "=>");
    format!("resource \"kubernetes_{kind}\" \"it\" {{\n{body}\n}}\n")
}

const NAMED: &str = r#"metadata { name = "a" }"#;

fn bare(kind: &str, body: &str) -> Lowered {
    testing::lower(&source(kind, body))
}

fn named(kind: &str, body: &str) -> Lowered {
    bare(kind, &format!("{NAMED} {body}"))
}

fn pod(spec: &str) -> Lowered {
    named("pod_v1", &format!("spec {{ {spec} }}"))
}

fn container(body: &str) -> Lowered {
    pod(&format!(r#"container {{ name = "c"; {body} }}"#))
}

/// A workload with an empty pod template.
fn workload(kind: &str, spec: &str) -> Lowered {
    named(kind, &format!("spec {{ {spec}; template {{ metadata {{}} spec {{}} }} }}"))
}

/// The part at a dotted path prints as `expected`, which is `null` if there is none.
#[track_caller]
fn check(lowered: &Lowered, path: &str, expected: &str) {
    let Ok(object) = &lowered.result else {
        panic!("{:?} {:?}", lowered.result, lowered.diagnostics)
    };
    let part = path.split('.').try_fold(&object.body, |whole, step| match step.parse::<usize>() {
        Ok(index) => whole.as_items()?.get(index),
        Err(_) => whole.as_mapping()?.entries.get(step),
    });
    assert_eq!(part.map_or("null".to_owned(), ToString::to_string), expected);
}
