//! The expression, in the root module, of each input that the bootstrap passes.

use std::cell::RefCell;

use super::additions::{Additions, Export};
use super::mend::{Mender, steps_text};
use super::probe::Variables;
use super::text::literal;
use super::{Context, refusal};
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::SortedMap;
use crate::convert::emit::{ChartValue, ValueSource};
use crate::convert::plan::EnvironmentId;
use crate::terraform::config::{Repetition, Resource};
use crate::terraform::eval::{SiteId, substitute};
use crate::terraform::value::{External, Formula, PathStep, Referent, Value, to_terraform};

/// By key below `inputs`. Each is null where it cannot be computed, as for a block that is off.
pub fn expressions(
    context: &Context<'_>,
    values: &[ChartValue],
    additions: &mut Additions,
) -> Result<SortedMap<String, String>, Diagnostic> {
    let inputs: Vec<_> = (values.iter())
        .filter_map(|value| match &value.source {
            ValueSource::Input(by_environment) => Some((value, by_environment)),
            ValueSource::Variable(_) => None,
        })
        .collect();
    let needs_outputs = (inputs.iter().flat_map(|(_, by_environment)| by_environment.values()))
        .any(|value| value.reach().externals.iter().any(|external| !external.module.is_empty()));
    let outputs = if needs_outputs { existing_outputs(context) } else { SortedMap::new() };
    let printer =
        Printer { context, outputs, additions: additions.into(), errors: RefCell::default() };
    let mut expressions = SortedMap::new();
    for (value, by_environment) in inputs {
        let print = |(at, value): (&EnvironmentId, &Value)| {
            (*at, format!("try({}, null)", printer.print(*at, value)))
        };
        let texts: Vec<_> = by_environment.iter().map(print).collect();
        let text = match &texts[..] {
            [(_, first), ..] if texts.iter().all(|(_, text)| text == first) => first.clone(),
            _ => {
                let entries = texts.iter().map(|(at, text)| {
                    let name = super::environments::name(&context.plan.environments[*at]);
                    format!("{} = {text}", super::table::key(name))
                });
                let entries = entries.collect::<Vec<_>>().join(", ");
                format!("try({{ {entries} }}[local.tf2argo_environment], null)")
            }
        };
        let text = if value.secret { format!("sensitive({text})") } else { text };
        expressions.insert(value.key.name().to_string(), text);
    }
    printer.errors.into_inner().into_iter().next().map_or(Ok(expressions), Err)
}

/// The sites from the root to the module of an external.
fn sites(context: &Context<'_>, external: &External) -> Option<Vec<SiteId>> {
    let mut sites = vec![SiteId::ROOT];
    for step in external.module.iter() {
        sites.push(*context.outline.site(*sites.last()?).children.get(&step.call)?);
    }
    Some(sites)
}

/// The block that an external names, if it moves.
pub fn moved<'a>(context: &Context<'a>, external: &External) -> Option<(SiteId, &'a Resource)> {
    let site = sites(context, external)?.pop()?;
    let name = external.referent.as_resource()?;
    context.moved(site, name)?;
    Some((site, context.outline.site(site).module.resources.get(name)?))
}

/// By environment and expression: a reference to the output of a top-level call that gives it.
/// Using those spares an edit of the module, and so a private copy of a remote one.
fn existing_outputs(context: &Context<'_>) -> SortedMap<(EnvironmentId, String), String> {
    let mut found = SortedMap::new();
    for call in context.root.module.calls.values() {
        for output in call.module.iter().flat_map(|module| module.outputs.keys()) {
            let whole = format!("module.{}", call.name);
            let text = match call.repetition {
                Repetition::Single => format!("{whole}.{output}"),
                _ => format!("{{ for key, item in {whole} : key => item.{output} }}"),
            };
            for sample in context.probe.samples(&[], &text, Variables::Live).into_iter().flatten() {
                let mut pending = match (&call.repetition, sample.value.as_mapping()) {
                    (Repetition::Single, _) => vec![(text.clone(), &sample.value)],
                    (_, instances) => (instances.iter().flat_map(|it| &it.entries))
                        .map(|(key, value)| {
                            (format!("{whole}[{}].{output}", literal(&key.clone().into())), value)
                        })
                        .collect(),
                };
                while let Some((reference, value)) = pending.pop() {
                    let part = |step: PathStep| format!("{reference}{}", steps_text(&[step]));
                    let entries = value.as_mapping().into_iter().flat_map(|it| &it.entries);
                    pending.extend(entries.map(|(key, item)| (part(key.into()), item)));
                    let items = value.as_items().into_iter().flatten().enumerate();
                    pending.extend(items.map(|(at, item)| (part(at.into()), item)));
                    let externals =
                        value.as_unknown().map(|_| value.reach().externals).unwrap_or_default();
                    if externals.iter().any(|external| !external.module.is_empty())
                        && externals.iter().all(|external| moved(context, external).is_none())
                    {
                        found.entry((sample.environment, literal(value))).or_insert(reference);
                    }
                }
            }
        }
    }
    found
}

struct Printer<'c, 'a> {
    context: &'c Context<'a>,
    outputs: SortedMap<(EnvironmentId, String), String>,
    additions: RefCell<&'c mut Additions>,
    errors: RefCell<Vec<Diagnostic>>,
}

impl Printer<'_, '_> {
    fn print(&self, environment: EnvironmentId, value: &Value) -> String {
        let replace = |unknown: &Value| {
            let output = (!self.outputs.is_empty())
                .then(|| self.outputs.get(&(environment, literal(unknown))))
                .flatten();
            let Some(reference) = output else { return self.written_in_block(unknown) };
            let referent = Referent::Expression(reference.as_str().into());
            Some(External::in_root(referent).into_value(unknown.ty()))
        };
        let replaced = substitute(value, &replace).unwrap_or_else(|_| value.clone());
        if replaced.holds_known_secret() || replaced.reach().has_free_loop {
            let mut error = refusal("this value cannot be computed in the root module");
            error.span = value.origin();
            self.errors
                .borrow_mut()
                .push(error.hint("leave its resource in Terraform with `--keep`"));
        }
        to_terraform(&replaced, &mut |external| self.reach(external, value))
    }

    /// An attribute of a moved block, as a local or output that holds the block's expression.
    fn written_in_block(&self, value: &Value) -> Option<Value> {
        let mut keys = Vec::new();
        let mut whole = value;
        while let Formula::Index(inner, key) = whole.formula()? {
            keys.insert(0, key);
            whole = inner;
        }
        let Formula::External(external) = whole.formula()? else { return None };
        let (site, resource) = moved(self.context, external)?;
        let (instance, keys) =
            keys.split_at_checked(usize::from(!matches!(resource.repetition, Repetition::Single)))?;
        let step = |key: &&Value| match key.as_number() {
            Some(index) => usize::try_from(index.to_i64()?).ok().map(PathStep::Index),
            None => Some(PathStep::Key(key.as_str()?.into())),
        };
        let path: Vec<PathStep> = keys.iter().map(step).collect::<Option<_>>()?;
        let source = Mender::new(self.context, site).attribute(resource, &path, true)?;
        let export = Export { value: source.text, in_place_of: Some(resource.name.clone()) };
        let reference = format!("{}{}", resource.name, steps_text(&path));
        let name = self.additions.borrow_mut().export(site, &reference, &export);
        let name = if site == SiteId::ROOT { format!("local.{name}") } else { name };
        let table = Formula::External(External {
            module: external.module.clone(),
            referent: Referent::Expression(name.into()),
        });
        Some(match instance.first() {
            Some(key) => {
                let table = Value::unknown(whole.ty(), table);
                Value::unknown(value.ty(), Formula::Index(table, (*key).clone()))
            }
            None => Value::unknown(value.ty(), table),
        })
    }

    /// How the root refers to an external, through new outputs of each module on the way.
    fn reach(&self, external: &External, input: &Value) -> String {
        if let Some((site, resource)) = moved(self.context, external) {
            let address = Mender::new(self.context, site).address(resource);
            let message = format!(
                "a chart needs an attribute of {address}, which moves, and the value does not \
                 follow from its arguments alone"
            );
            let error = refusal(message).at(input.origin().unwrap_or(resource.header));
            self.errors.borrow_mut().push(error.hint(self.context.keep_hint(&address)));
        }
        let sites = sites(self.context, external).unwrap_or_default();
        let mut head = external.referent.to_string();
        let mut tail = String::new();
        for (step, site) in external.module.iter().rev().zip(sites.into_iter().rev()) {
            // An output that holds a moved block's expression has its name already.
            let output = if head.contains('.') {
                let export = Export { value: head.clone(), in_place_of: None };
                self.additions.borrow_mut().export(site, &head, &export)
            } else {
                head
            };
            let key = step.key.iter().map(|key| to_terraform(key, &mut |it| self.reach(it, input)));
            tail =
                format!("{}.{output}{tail}", key.fold(String::new(), |_, key| format!("[{key}]")));
            head = format!("module.{}", step.call);
        }
        head + &tail
    }
}
