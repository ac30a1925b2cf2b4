//! The document that `--format json` prints. Its fields are a contract.

use serde_json::{Value as Json, json};

use crate::base::diagnostic::Located;
use crate::base::sorted::SortedMap;
use crate::commands::console::shown;
use crate::convert::Conversion;
use crate::convert::emit::ChartValue;
use crate::convert::plan::{Block, Status};
use crate::convert::schedule::Schedule;

pub fn document(conversion: Option<&Conversion>, diagnostics: &[Located]) -> String {
    let diagnostics = diagnostics.iter().map(diagnostic).collect();
    format!("{:#}\n", of_parts(all_resources(conversion), all_values(conversion), diagnostics))
}

pub fn of_parts(resources: Vec<Json>, values: Vec<Json>, diagnostics: Vec<Json>) -> Json {
    Json::from_iter([
        ("format_version", json!(1)),
        ("resources", resources.into()),
        ("values", values.into()),
        ("diagnostics", diagnostics.into()),
    ])
}

pub fn all_resources(conversion: Option<&Conversion>) -> Vec<Json> {
    let Some(Conversion { plan, schedule, .. }) = conversion else { return Vec::new() };
    plan.blocks.iter().flat_map(|block| resources(schedule, block)).collect()
}

pub fn all_values(conversion: Option<&Conversion>) -> Vec<Json> {
    conversion.iter().flat_map(|it| &it.rendered.values).map(value).collect()
}

fn resources(schedule: &Schedule, block: &Block) -> Vec<Json> {
    let (status, reason) = match &block.status {
        Status::Converted => ("converted", None),
        Status::Kept(keep) => ("kept", Some(format!("{}; {}", keep.cause, keep.way_forward))),
        Status::Failed(message) => ("failed", Some(message.clone())),
    };
    // Reversed, so that the first environment's wins.
    let members: SortedMap<_, _> =
        block.instances.iter().rev().map(|it| (&it.address, it)).collect();
    let own = block.addresses.is_empty().then_some(&block.address);
    let secrets = secrets(block);
    let resource = |address| {
        let member = members.get(address).copied().or(block.templates.first());

        let mut entry = json!({
            "address": address,
            "status": status,
            "reason": reason,
            "application": member.map(|member| schedule.application_title(member)),
            "wave": member.map(|member| schedule.placement(member).wave),
        });
        if !secrets.is_empty() {
            entry["secrets"] = secrets.clone().into();
        }
        entry
    };
    block.addresses.iter().chain(own).map(resource).collect()
}

/// Those that it stays in Terraform for.
fn secrets(block: &Block) -> Vec<Json> {
    let Status::Kept(keep) = &block.status else { return Vec::new() };
    let landings = keep.secret.iter().flat_map(|cause| &cause.landings);
    landings
        .map(|it| json!({ "source": it.source.to_string(), "field": it.field.to_string() }))
        .collect()
}

fn value(value: &ChartValue) -> Json {
    json!({
        "key": value.key,
        "source": value.source.describe(),
        "required": value.required,
        "charts": value.charts,
    })
}

pub fn diagnostic(Located { diagnostic, file, line }: &Located) -> Json {
    json!({
        "code": diagnostic.code.name(),
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "message": diagnostic.message,
        "file": file.as_deref().map(shown),
        "line": line,
    })
}
