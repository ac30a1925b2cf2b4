//! Collects the comments in and above a resource block, and in the YAML that it is given.

mod hcl;
mod yaml;

use super::pass::Lowered;
use super::planner::Configuration;
use crate::base::files::{self, Custody, path};
use crate::base::secret_names::looks_secret;
use crate::convert::providers::Payload;
use crate::convert::providers::release::Release;
use crate::convert::secrets::secrets_in;
use crate::convert::template::Comments;
use crate::terraform::config::Resource;
use crate::terraform::syntax::ast::{Expr, ExprKind, StepKind, TemplatePart};
use crate::terraform::value::{Formula, Operation, Value};

/// Stands in a text for what is not known of it.
const HOLE: &str = "…";

/// The arguments that hold a whole object.
const MANIFESTS: [&str; 2] = ["manifest", "yaml_body"];

/// Reads the comments of one block's instances.
pub struct Reader<'r> {
    /// Those that every instance has.
    written: Comments,
    input: &'r Configuration<'r>,
}

impl<'r> Reader<'r> {
    pub fn new(input: &'r Configuration<'r>, resource: &Resource) -> Self {
        let source = input.sources.file(resource.header.file);
        let mut reader = Self { written: Comments::default(), input };
        if path::file_name(&source.path).rsplit('.').next() == Some("json") {
            return reader;
        }
        let mut written = hcl::of_resource(resource, &source.text);
        if let Some(manifest) = resource.body.attribute("manifest")
            && let Some(text) = reader.decoded_text(&manifest.value, &source.path)
        {
            written.absorb(yaml::of_text(&text));
        }
        for argument in MANIFESTS {
            let inner = written.take_field(argument);
            written.absorb(inner);
        }
        reader.written = written;
        reader
    }

    /// An instance that holds a secret gets none: a comment beside a secret may tell it.
    pub fn of(&self, lowered: &Lowered) -> Comments {
        if lowered.holds_secret() || lowered.object().is_some_and(|it| it.kind() == "Secret") {
            return Comments::default();
        }
        let mut comments = self.written.clone();
        if let Some(text) = lowered.arguments.get("yaml_body") {
            comments.absorb(yaml::of_text(&sketch(text)));
        }
        if let Some(release) = lowered.outcome.as_ref().ok().and_then(Payload::as_release) {
            gather_values(&mut comments, &lowered.arguments, release);
        }
        without_secrets(&mut comments);
        comments
    }

    /// The text in `yamldecode(...)`, as its author wrote it in the file `source`.
    fn decoded_text(&self, expression: &Expr, source: &str) -> Option<String> {
        let ExprKind::Call(call) = &expression.bare().kind else { return None };
        let first = call.arguments.first()?;
        let folder = &path::parent(source);
        if matches!(&*call.name, "file" | "templatefile") {
            let file = spelled(first, folder).filter(|file| !file.contains(HOLE))?;
            let file = path::normalize(&file);
            if (self.input.custody)(&file) != Custody::InGit {
                return None;
            }
            // Evaluation has read it too, and has reported any fault.
            return files::read_text(self.input.files, &file).ok().map(|text| text.to_string());
        }
        let decodes = call.name.ends_with("yamldecode") || call.name.ends_with("manifest_decode");
        decodes.then(|| spelled(first, folder).or_else(|| self.decoded_text(first, source)))?
    }
}

/// Puts all that a release says of its values under `values`, each comment at its key there.
fn gather_values(comments: &mut Comments, arguments: &Value, release: &Release) {
    let mut values = comments.take_field("values");
    for entry in std::mem::take(&mut values.items) {
        values.absorb(entry);
    }
    for text in arguments.get("values").and_then(Value::as_items).unwrap_or_default() {
        let mut copies = release.values.layers.iter().filter_map(|layer| layer.text.as_deref());
        if !copies.any(|copy| Some(copy) == text.as_str()) {
            values.absorb(yaml::of_text(&sketch(text)));
        }
    }
    for argument in ["set", "set_list"] {
        let mut settings = comments.take_field(argument);
        for mut setting in std::mem::take(&mut settings.items) {
            let Some(name) = setting.name.take() else {
                settings.items.push(setting);
                continue;
            };
            for (_, part) in std::mem::take(&mut setting.fields) {
                setting.absorb(part);
            }
            let mut place = &mut values;
            // A null character stands for a dot that is part of a key.
            for key in name.replace("\\.", "\0").split('.') {
                place = place.field(&key.split('[').next().unwrap_or(key).replace('\0', "."));
            }
            place.absorb(Comments { is_block: false, ..setting });
        }
        comments.field(argument).absorb(settings);
    }
    *comments.field("values") = values;
}

/// A string or heredoc, with `path.module` filled in.
fn spelled(expression: &Expr, folder: &str) -> Option<String> {
    let is_module_path = |hole: &Expr| match &hole.kind {
        ExprKind::Traversal(root, steps) => {
            matches!(&root.kind, ExprKind::Variable(name) if &**name == "path")
                && matches!(&steps[0].kind, StepKind::Attribute(name) if &**name == "module")
        }
        _ => false,
    };
    match &expression.bare().kind {
        ExprKind::String(text) => Some(text.to_string()),
        ExprKind::Template(parts) => {
            let pieces = parts.iter().map(|part| match part {
                TemplatePart::Text(text) => &**text,
                TemplatePart::Interpolation(hole) if is_module_path(hole) => folder,
                TemplatePart::Interpolation(_) => HOLE,
                TemplatePart::If { .. } | TemplatePart::For { .. } => "",
            });
            Some(pieces.collect())
        }
        _ => None,
    }
}

/// What is known of a text, with both results of each condition.
fn sketch(text: &Value) -> String {
    /// Formulas share their parts, so a larger one could spell out a text without end.
    const LARGEST: u32 = 10_000;
    if text.is_sensitive() || text.summary().operations > LARGEST {
        return HOLE.to_owned();
    }
    match text.formula() {
        None => text.as_str().unwrap_or_default().to_owned(),
        Some(Formula::Text(parts) | Formula::Call(Operation::TrimSpace, parts)) => {
            parts.iter().map(sketch).collect()
        }
        Some(Formula::Conditional(_, then, otherwise)) => sketch(then) + &sketch(otherwise),
        Some(Formula::Fails(_)) => String::new(),
        Some(_) => HOLE.to_owned(),
    }
}

/// Drops the comments at fields whose names look secret, and those that set such a field, as a
/// line that was commented out does.
fn without_secrets(comments: &mut Comments) {
    if may_tell_secret(&comments.above.join("\n")) {
        comments.above.clear();
    }
    comments.beside.take_if(|text| may_tell_secret(text));
    comments.fields.retain(|(key, _)| !looks_secret(key));
    for (_, field) in &mut comments.fields {
        without_secrets(field);
    }
    for item in &mut comments.items {
        if item.name.as_deref().is_some_and(looks_secret) {
            *item = Comments::default();
        }
        without_secrets(item);
    }
}

fn may_tell_secret(comment: &str) -> bool {
    let mut words = comment.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
    (comment.contains(['=', ':']) && words.any(looks_secret)) || !secrets_in(comment).is_empty()
}
