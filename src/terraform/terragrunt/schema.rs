//! The blocks and attributes that Terragrunt has. Anything else is an error, so that nothing which
//! could change an object is passed over.

use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::terraform::syntax::ast::Body;

/// The whole of a unit's file, or of one that it includes or reads.
pub(super) const UNIT: &str = "";
pub(super) const STACK: &str = "stack file";

struct Schema {
    /// `None` if any name will do.
    attributes: Option<&'static [&'static str]>,
    /// Each with its number of labels.
    blocks: &'static [(&'static str, usize)],
}

const UNIT_ATTRIBUTES: &[&str] = &[
    "download_dir",
    "generate",
    "iam_assume_role_duration",
    "iam_assume_role_session_name",
    "iam_role",
    "iam_web_identity_token",
    "inputs",
    "prevent_destroy",
    "remote_state",
    "terraform_binary",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
    // Before Terragrunt 1.0.
    "retry_max_attempts",
    "retry_sleep_interval_sec",
    "retryable_errors",
    "skip",
];

const UNIT_BLOCKS: &[(&str, usize)] = &[
    ("catalog", 0),
    ("dependencies", 0),
    ("dependency", 1),
    ("engine", 0),
    ("errors", 0),
    ("exclude", 0),
    ("feature", 1),
    ("generate", 1),
    ("include", 1),
    ("locals", 0),
    ("remote_state", 0),
    ("terraform", 0),
];

fn schema(kind: &str) -> Schema {
    let attributes: &[&str] = match kind {
        UNIT | "autoinclude" => UNIT_ATTRIBUTES,
        STACK => &[],
        "terraform" => &[
            "copy_terraform_lock_file",
            "exclude_from_copy",
            "include_in_copy",
            "mutable",
            "source",
            "update_source_with_cas",
        ],
        "extra_arguments" => {
            &["arguments", "commands", "env_vars", "optional_var_files", "required_var_files"]
        }
        "include" => &["expose", "merge_strategy", "path"],
        "dependencies" => &["paths"],
        "dependency" => &[
            "config_path",
            "enabled",
            "mock_outputs",
            "mock_outputs_allowed_terraform_commands",
            "mock_outputs_merge_strategy_with_state",
            "mock_outputs_merge_with_state",
            "skip_outputs",
        ],
        "generate" => &[
            "comment_prefix",
            "contents",
            "disable",
            "disable_signature",
            "hcl_fmt",
            "if_disabled",
            "if_exists",
            "mutable",
            "path",
        ],
        "exclude" => &["actions", "exclude_dependencies", "if", "no_run"],
        "feature" => &["default"],
        "unit" | "stack" => &[
            "enabled",
            "mutable",
            "no_dot_terragrunt_stack",
            "no_validation",
            "path",
            "source",
            "update_source_with_cas",
            "values",
        ],
        "errors" => {
            return Schema { attributes: Some(&[]), blocks: &[("ignore", 1), ("retry", 1)] };
        }
        _ => return Schema { attributes: None, blocks: &[] },
    };
    let blocks: &[(&str, usize)] = match kind {
        UNIT | "autoinclude" => UNIT_BLOCKS,
        STACK => &[("locals", 0), ("stack", 1), ("unit", 1)],
        "terraform" => {
            &[("after_hook", 1), ("before_hook", 1), ("error_hook", 1), ("extra_arguments", 1)]
        }
        "unit" => &[("autoinclude", 0)],
        _ => &[],
    };
    Schema { attributes: Some(attributes), blocks }
}

/// How many labels a block of this name has in a block of the kind `parent`, if it is a block.
pub(super) fn labels(parent: &str, name: &str) -> Option<usize> {
    let found = schema(parent).blocks.iter().find(|(kind, _)| *kind == name);
    found.map(|(_, labels)| *labels)
}

pub(super) fn check(kind: &str, body: &Body) -> Result<(), Diagnostic> {
    let Schema { attributes, blocks } = schema(kind);
    let unsupported = |what: &str, name: &str, guess: String| {
        let message = format!("tf2argo knows no Terragrunt {what} `{name}` here{guess}");
        Diagnostic::error(Code::Terragrunt, message)
    };
    for attribute in &body.attributes {
        if let Some(known) = attributes
            && !known.contains(&&*attribute.name)
        {
            let guess = did_you_mean(&attribute.name, known.iter().copied());
            return Err(unsupported("attribute", &attribute.name, guess).at(attribute.span));
        }
    }
    for (position, block) in body.blocks.iter().enumerate() {
        let name = &*block.kind;
        let Some(wanted) = labels(kind, name) else {
            let guess = did_you_mean(name, blocks.iter().map(|(kind, _)| *kind));
            return Err(unsupported("block", name, guess).at(block.header));
        };
        let invalid =
            |message| Diagnostic::error(Code::InvalidConfiguration, message).at(block.header);
        let is_bare_include = name == "include" && block.labels.is_empty();
        if block.labels.len() != wanted && !is_bare_include {
            let labels = if wanted == 0 { "no label" } else { "one label" };
            return Err(invalid(format!("`{name}` takes {labels}")));
        }
        let mut earlier = body.blocks[..position].iter();
        let is_repeated = earlier.any(|it| it.kind == block.kind && it.labels == block.labels);
        // Terragrunt runs repeated hooks, and lets the last of a repeated dependency win.
        if is_repeated && name != "dependency" && !name.ends_with("_hook") {
            return Err(invalid(format!("this `{name}` block repeats an earlier one")));
        }
        check(name, &block.body)?;
    }
    Ok(())
}
