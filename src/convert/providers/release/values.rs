//! A release's `values` and settings, as layers, an inline document and parameters.

use std::rc::Rc;

use super::arguments::{invalid, items, needs_known};
use super::edits::{Node, Refusal};
use super::settings::{self, Assigned, Setting};
use super::{Layer, ReleaseValues, merge};
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::path;
use crate::base::limits;
use crate::base::sorted::SortedSet;
use crate::convert::providers::{Context, Keep, Stop};
use crate::convert::secrets::spells_out_a_secret;
use crate::terraform::syntax::ast::{Expr, ExprKind, TemplatePart};
use crate::terraform::value::{Entries, MappingKind, Path, PathStep, Type, Value, json};
use crate::terraform::yaml::{self, Dialect};

const WHAT: &str = "how the release's values merge";

pub(super) fn lower(context: &mut Context<'_>) -> Result<ReleaseValues, Stop> {
    let mut values =
        ReleaseValues { layers: Vec::new(), inline: nothing(), parameters: Vec::new() };
    for (index, text) in items(context, "values")?.iter().enumerate() {
        let (document, verbatim) = read(text).map_err(|Fault { code, message }| {
            context.fail(&Path::of(&["values"]).join(index), Diagnostic::error(code, message))
        })?;
        if yaml::is_only_for_terraform(text, &document) {
            return Err(needs_known(text, "the shape of the release's values"));
        }
        if spells_out_a_secret(&document) {
            return Err(Stop::Kept(Keep::new(
                "its values hold a Secret with its data",
                "make the Secret a resource of its own, or mark its data with `sensitive()`",
            )));
        }
        values.add(&layer_name(context, index), &document, verbatim)?;
    }
    apply_settings(context, &mut values)?;
    Ok(values)
}

fn nothing() -> Value {
    Value::mapping(MappingKind::Object, Entries::default())
}

/// The document in an entry of `values`, and its text if that is worth copying.
fn read(text: &Value) -> Result<(Value, Option<Rc<str>>), Fault> {
    let text = text.convert(&Type::String)?;
    let mut more = false;
    let document = text.try_branches(&mut |text| {
        if text.is_null() {
            return Ok(nothing());
        }
        let documents = yaml::read(text, Dialect::Helm)?;
        more |= documents.more;
        documents.first.try_branches(&mut |document| match document.ty() {
            _ if document.is_null() => Ok(nothing()),
            Type::Dynamic | Type::Map(_) | Type::Object(_) => Ok(document.clone()),
            _ => {
                Err(format!("an entry of `values` must be a YAML map, not {}", document.describe())
                    .into())
            }
        })
    })?;
    let verbatim = text
        .as_str()
        .filter(|known| !more && !text.is_sensitive() && is_worth_copying(known, &document));
    Ok((document, verbatim.map(Rc::from)))
}

fn is_worth_copying(text: &str, document: &Value) -> bool {
    let gives_text = |encoded: Value| encoded.as_str() == Some(text);
    let is_encoded = text.starts_with(['"', '{'])
        && (gives_text(yaml::terraform::encode(document))
            || json::encode(document).is_ok_and(gives_text));
    // Helm 4 adds a last line break before it reads a file, which a block scalar would keep.
    let reads_alike = || {
        let ended = yaml::read(&format!("{text}\n").into(), Dialect::Helm);
        ended.is_ok_and(|ended| ended.first == *document)
    };
    !is_encoded && (text.ends_with('\n') || reads_alike())
}

/// The name of the file that an entry of `values` is read from, if the block tells.
fn layer_name(context: &Context<'_>, index: usize) -> String {
    let entry =
        context.resource.body.attribute("values").and_then(|values| match &values.value.kind {
            ExprKind::Tuple(entries) => entries.get(index),
            _ => None,
        });
    let stem =
        entry.and_then(file_read_by).and_then(|file| path::file_name(file).split('.').next());
    let is_plain = |stem: &&str| {
        stem.starts_with(|c: char| c.is_ascii_alphanumeric())
            && stem.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
    };
    stem.filter(is_plain).unwrap_or("values").to_owned()
}

fn file_read_by(entry: &Expr) -> Option<&str> {
    let ExprKind::Call(call) = &entry.kind else { return None };
    let file = call.arguments.first().filter(|_| matches!(&*call.name, "file" | "templatefile"))?;
    match &file.kind {
        ExprKind::String(file) => Some(file),
        ExprKind::Template(parts) => match parts.last()? {
            TemplatePart::Text(end) if end.contains('/') => Some(end),
            _ => None,
        },
        _ => None,
    }
}

fn apply_settings(context: &mut Context<'_>, values: &mut ReleaseValues) -> Result<(), Stop> {
    let mut settings = Vec::new();
    for argument in ["set", "set_list", "set_sensitive"] {
        settings.extend(settings::read(context, argument)?);
    }
    settings.extend(write_only(context)?);
    if settings.is_empty() {
        return Ok(());
    }
    let mut indexes = 0;
    for Setting { path, assigned, source } in &settings {
        // Helm fills a list up to the index.
        indexes += path
            .0
            .iter()
            .map(|step| if let PathStep::Index(at) = step { *at } else { 0 })
            .sum::<usize>();
        if indexes > limits::SET_INDEXES {
            let message = format!(
                "the indexes in this release's settings add up past the limit of {}",
                limits::SET_INDEXES
            );
            return Err(context.fail(source, Diagnostic::error(Code::Limit, message)));
        }
        // A literal replaces a map, where another document would merge with it.
        if let ([PathStep::Key(key)], Some(Some(_))) =
            (&path.0[..], assigned.value.as_ref().map(Value::as_mapping))
        {
            values.forget(key)?;
        }
    }
    let mut tree = Node::Given(values.merged());
    let mut refuse = |refusal, source: &Path| match refusal {
        Refusal::Unknown(value) => needs_known(&value, WHAT),
        Refusal::ThroughScalar => invalid(
            context,
            source,
            "this name leads through a value that is already set to another type",
        ),
    };
    for Setting { path, assigned, source } in settings {
        tree.set(&path.0, assigned).map_err(|refusal| refuse(refusal, &source))?;
    }
    let (document, outcome) = tree.finish().map_err(|refusal| refuse(refusal, &Path::default()))?;
    for path in outcome.replaced {
        let nest = |inner, step: &PathStep| match step {
            PathStep::Key(key) => Value::object([(key.clone(), inner)]),
            PathStep::Index(_) | PathStep::Every => inner,
        };
        values.drop_inline(&path.iter().rev().fold(Value::NULL, nest))?;
    }
    values.parameters = outcome.parameters;
    document.map_or(Ok(()), |document| values.add("set", &document, None))
}

/// `set_wo` is built apart and merged last, so each list that it names starts empty.
fn write_only(context: &mut Context<'_>) -> Result<Vec<Setting>, Stop> {
    let Some(revision) = context.arguments.get("set_wo_revision") else { return Ok(Vec::new()) };
    let revision = revision.convert(&Type::Number);
    let revision = revision
        .map_err(|fault| invalid(context, &Path::of(&["set_wo_revision"]), &fault.message))?;
    match revision.as_number() {
        None => return Err(needs_known(&revision, "whether `set_wo` counts")),
        Some(revision) if *revision <= 0_i64.into() => return Ok(Vec::new()),
        Some(_) => {}
    }
    let mut settings = Vec::new();
    let mut lists = SortedSet::new();
    for setting in settings::read(context, "set_wo")? {
        let keys = setting.path.0.iter().take_while(|step| matches!(step, PathStep::Key(_)));
        let path = Path(keys.cloned().collect());
        if lists.insert(path.clone()) && path != setting.path {
            let assigned = Assigned::for_file(Value::tuple([]));
            settings.push(Setting { path, assigned, source: setting.source.clone() });
        }
        settings.push(setting);
    }
    Ok(settings)
}

impl ReleaseValues {
    /// The layers and the inline document as one. An unknown hides what it may be merged with.
    pub fn merged(&self) -> Value {
        let documents = self.layers.iter().map(|layer| &layer.values).chain([&self.inline]);
        documents.fold(nothing(), |under, over| merge::overlay(&under, over))
    }

    fn add(&mut self, name: &str, document: &Value, text: Option<Rc<str>>) -> Result<(), Stop> {
        let (known, rest) = merge::split(document);
        if let Some(values) = known.filter(|known| !merge::is_empty(known)) {
            self.drop_inline(&values)?;
            let text = text.filter(|_| rest.is_none());
            self.layers.push(Layer { name: name.to_owned(), values, text });
        }
        match rest {
            Some(rest) if merge::is_empty(&self.inline) => self.inline = rest,
            Some(rest) => {
                let combined = merge::combine(&self.inline, &rest);
                self.inline = combined.map_err(|value| needs_known(&value, WHAT))?;
            }
            None => {}
        }
        Ok(())
    }

    /// Takes out of the inline document what a later one overrides.
    fn drop_inline(&mut self, later: &Value) -> Result<(), Stop> {
        self.inline =
            merge::without(&self.inline, later).map_err(|value| needs_known(&value, WHAT))?;
        Ok(())
    }

    fn forget(&mut self, key: &str) -> Result<(), Stop> {
        for layer in &mut self.layers {
            if let Some(values) =
                layer.values.with(&[key], None).filter(|left| *left != layer.values)
            {
                *layer = Layer { name: layer.name.clone(), values, text: None };
            }
        }
        self.layers.retain(|layer| !merge::is_empty(&layer.values));
        self.drop_inline(&Value::object([(key, Value::NULL)]))
    }
}
