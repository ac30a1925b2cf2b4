//! What becomes of a local chart with files that git ignores or encrypts.

use super::chart_files::ChartFiles;
use crate::base::files::path;
use crate::base::shell;
use crate::convert::providers::Keep;

/// A withheld file is left out of the copy, as a fresh clone would leave it out. If Helm may read
/// it, the copy would render something else, and so the release stays.
pub(super) fn obstacle(chart: &str, copy: &ChartFiles, withheld: &[String]) -> Option<Keep> {
    let needed = withheld.iter().filter(|inner| is_part_of_chart(inner) || may_read(copy, inner));
    let needed: Vec<String> = needed.map(|inner| path::join(chart, inner)).collect();
    (!needed.is_empty()).then(|| keep(&needed))
}

pub(super) fn keep(files: &[String]) -> Keep {
    let flags: Vec<_> = files.iter().map(|it| format!("--publish {}", shell::word(it))).collect();
    Keep::new(
        format!("its chart needs `{}`, which git does not hold in the clear", files.join("`, `")),
        format!(
            "take that out of the chart; or, if git only ignores it and it is no secret, give `{}`",
            flags.join(" ")
        ),
    )
}

fn is_part_of_chart(inner: &str) -> bool {
    let name = path::file_name(inner);
    let is_own = ["Chart.yaml", "requirements.yaml", "values.yaml", "values.schema.json"];
    // Helm skips the hidden files among the templates.
    is_own.contains(&name)
        || !name.starts_with('.') && inner.split('/').any(|it| matches!(it, "templates" | "crds"))
}

/// Through `.Files`, by its name or by one that is computed.
fn may_read(copy: &ChartFiles, inner: &str) -> bool {
    let name = path::file_name(inner);
    copy.values().filter_map(|bytes| str::from_utf8(bytes).ok()).any(|text| {
        text.split(".Files").skip(1).any(|rest| {
            let starts = [".Get \"", ".GetBytes \"", ".GetString \"", ".Lines \"", ".Glob \""];
            let literal = starts.iter().find_map(|start| rest.strip_prefix(start));
            let Some((pattern, _)) = literal.and_then(|rest| rest.split_once('"')) else {
                return true;
            };
            match pattern.split_once(['*', '?', '[', '{']) {
                Some((start, _)) => inner.contains(start),
                None => path::file_name(pattern) == name,
            }
        })
    })
}
