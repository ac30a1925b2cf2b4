//! Turns a reference to a moved resource into the expression that it stood for.
//!
//! The text comes from the block's own arguments, and is taken only if it evaluates to what the
//! reference did in every instance and environment. Failing that, the value itself is printed.

mod instance;
mod live;

use std::cell::RefCell;
use std::fmt::Write as _;

#[cfg(feature = "cluster")]
pub use live::LIVE_READ;

use super::arguments::{Guess, guesses};
use super::probe::{Sample, Variables};
use super::projection::{self, Attributes, Reads, constant_step};
use super::text::{Edit, edited, indent_at, literal, reindented};
use super::{Context, refusal};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::sorted::SortedMap;
use crate::terraform::config::{Repetition, Resource, ResourceName};
use crate::terraform::eval::{Reference, SiteId, substitute};
use crate::terraform::syntax::ast::{Expr, ExprKind, Step, StepKind};
use crate::terraform::value::{Formula, MappingKind, PathStep, Value, is_identifier, to_terraform};

/// Each reference in a chain can double the text.
const LONGEST_EXPRESSION: usize = 1 << 20;

/// HCL source text.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    /// Whether an operator or a step can follow it without parentheses.
    is_term: bool,
    is_secret: bool,
    /// If the text is a loop over a block's instances, what it gives for one.
    item: Option<String>,
}

impl Source {
    fn term(text: String) -> Self {
        Self { text, is_term: true, is_secret: false, item: None }
    }

    /// As something that more can follow on its last line.
    fn closed(&self) -> String {
        let last = self.text.lines().last().unwrap_or_default().trim();
        let ends_in_heredoc = [format!("<<{last}"), format!("<<-{last}")]
            .iter()
            .any(|opener| self.text.lines().any(|line| line.trim_end().ends_with(opener)));
        self.text.clone() + if ends_in_heredoc { "\n  " } else { "" }
    }

    fn operand(&self) -> String {
        if self.is_term { self.text.clone() } else { format!("({})", self.closed()) }
    }

    fn inside(&self, function: &str) -> Self {
        Self::term(format!("{function}({})", self.closed()))
    }

    /// A number or a plain string takes the place of a whole `${ }`.
    fn spliced(&self, text: &str, hole: std::ops::Range<usize>) -> Option<Edit> {
        let before = text[..hole.start].strip_suffix("${")?;
        let after = text[hole.end..].strip_prefix('}')?;
        let digits = self.text.trim_start_matches("tostring(").trim_end_matches(')');
        let word = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            // Alone in its quotes it is still a number.
            let is_alone = before.is_empty() || before.ends_with('"');
            let is_alone = is_alone && (after.is_empty() || after.starts_with('"'));
            (!is_alone).then_some(digits)?
        } else {
            self.text.strip_prefix('"')?.strip_suffix('"')?
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@=".contains(c);
        let is_simple = word.replace("${", "").chars().all(|c| is_plain(c) || c == '}');
        (is_simple && !word.is_empty()).then(|| Edit::new(before.len()..hole.end + 1, word))
    }

    /// The edit that puts it in the place of a whole reference.
    fn in_place_of(self, text: &str, reference: std::ops::Range<usize>) -> Edit {
        if let Some(edit) = self.spliced(text, reference.clone()) {
            return edit;
        }
        let is_alone = text[..reference.start].trim_end().ends_with(" =")
            && text[reference.end..].starts_with(['\n', '\r']);
        Edit::new(reference, if is_alone { self.text } else { self.operand() })
    }

    fn followed_by(self, steps: &[PathStep]) -> Self {
        if steps.is_empty() { self } else { Self::term(self.operand() + &steps_text(steps)) }
    }
}

pub fn steps_text(steps: &[PathStep]) -> String {
    let mut text = String::new();
    for step in steps {
        let _ = match step {
            PathStep::Key(key) if is_identifier(key) => write!(text, ".{key}"),
            PathStep::Key(key) => write!(text, "[{}]", literal(&key.clone().into())),
            PathStep::Index(index) => write!(text, "[{index}]"),
            PathStep::Every => write!(text, "[*]"),
        };
    }
    text
}

/// What becomes of `count` and `each` in an expression that leaves its block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Iterators {
    /// To the names that [`Mender::for_each_instance`] binds.
    Renamed,
    Kept,
}

/// Mends the expressions of one site's module.
pub struct Mender<'c, 'a> {
    context: &'c Context<'a>,
    site: SiteId,
    /// By reference. `None` while it is being worked on, and if it cannot be mended.
    known: RefCell<SortedMap<String, Option<Source>>>,
    /// An expression is added before it is mended.
    pub reads: RefCell<Reads>,
    /// The block that takes the place of each moved resource whose live object is read.
    pub data_sources: RefCell<SortedMap<ResourceName, String>>,
}

impl<'c, 'a> Mender<'c, 'a> {
    pub fn new(context: &'c Context<'a>, site: SiteId) -> Self {
        Self {
            context,
            site,
            known: RefCell::default(),
            reads: RefCell::default(),
            data_sources: RefCell::default(),
        }
    }

    /// The moved resource that a traversal starts at, and the steps after its name.
    pub fn target<'s>(&self, root: &str, steps: &'s [Step]) -> Option<(&'a Resource, &'s [Step])> {
        let (Reference::Resource(name), used) = Reference::parse(root, steps)? else { return None };
        self.context.moved(self.site, &name)?;
        Some((self.context.outline.site(self.site).module.resources.get(&name)?, &steps[used..]))
    }

    pub fn address(&self, resource: &Resource) -> String {
        format!("{}{}", self.context.outline.site(self.site).prefix(), resource.name)
    }

    /// The edits for an expression that stays where it is.
    pub fn staying(&self, expression: &Expr, diagnostics: &mut Vec<Diagnostic>) -> Vec<Edit> {
        self.reads.borrow_mut().add_expression(expression);
        let mut edits = Vec::new();
        expression.references(&mut |root, steps, span| match self.reference(root, steps, span) {
            Ok(more) => edits.extend(more),
            Err(error) => match self.read_live(root, steps, span) {
                Some((edit, warning)) => {
                    edits.push(edit);
                    diagnostics.push(warning);
                }
                None => diagnostics.push(error),
            },
        });
        edits
    }

    /// The edits for one traversal. Those for any traversal in its keys are made apart.
    fn reference(&self, root: &str, steps: &[Step], span: Span) -> Result<Vec<Edit>, Diagnostic> {
        let Some((resource, after)) = self.target(root, steps) else { return Ok(Vec::new()) };
        let refuse = |why: &str| {
            let address = self.address(resource);
            refusal(format!("this refers to {address}, which moves, and {why}"))
                .at(span)
                .hint(self.context.keep_hint(&address))
        };
        let is_repeated = !matches!(resource.repetition, Repetition::Single);
        let does_not_follow = || refuse("the value does not follow from its arguments alone");
        let reads = self.reads.borrow().of(span).cloned();
        if is_repeated
            && after.is_empty()
            && let Some(attributes) = reads
        {
            let source = self.projected(resource, &attributes).ok_or_else(does_not_follow)?;
            return Ok(vec![Edit::new(span.range(), source.text)]);
        }
        let (selector, inner) = match after.split_first() {
            Some((first @ Step { kind: StepKind::Splat(each), .. }, _)) => (Some(first), &each[..]),
            Some((first, rest)) if is_repeated => (Some(first), rest),
            _ => (None, after),
        };
        let path: Vec<PathStep> = inner.iter().map_while(constant_step).collect();
        let Some(last) = inner[..path.len()].last() else {
            return Err(refuse("takes it whole, where only a named attribute can be rewritten"));
        };
        let mut source = self.attribute(resource, &path, false).ok_or_else(does_not_follow)?;
        if source.is_secret {
            source = source.inside("sensitive");
        }
        let start = span.range().start;
        let end = last.span.range().end;
        let file = self.context.sources.file(span.file);
        if let Some(key) = selector.and_then(constant_step)
            && !source.is_secret
            && !self.reads.borrow().is_attempted(span)
            && let Some(one) = self.of_instance(resource, &key, &path, &source)
        {
            return Ok(vec![one.in_place_of(&file.text, start..end)]);
        }
        Ok(match selector.map(|step| (&step.kind, step.span.range())) {
            Some((StepKind::Splat(_), _)) => {
                let list =
                    if is_repeated { source.operand() } else { format!("[{}]", source.text) };
                let again = if path.len() < inner.len() { "[*]" } else { "" };
                vec![Edit::new(start..end, list + again)]
            }
            Some((_, key)) => {
                vec![Edit::new(start..key.start, source.operand()), Edit::new(key.end..end, "")]
            }
            None => vec![source.in_place_of(&file.text, start..end)],
        })
    }

    /// What an attribute gives: for a block that repeats, in a list or map of all its instances.
    pub fn attribute(
        &self,
        resource: &Resource,
        path: &[PathStep],
        may_span_lines: bool,
    ) -> Option<Source> {
        let name = &resource.name;
        let steps = steps_text(path);
        let original = match resource.repetition {
            Repetition::Single => format!("{name}{steps}"),
            Repetition::Count(_) => format!("[for item in {name} : item{steps}]"),
            Repetition::ForEach(_) => format!("{{ for key, item in {name} : key => item{steps} }}"),
        };
        let key = format!("{may_span_lines} {original}");
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        self.known.borrow_mut().insert(key.clone(), None);
        let expected = self.samples(&original, Variables::Given)?;
        if expected.iter().any(|sample| is_partial(&sample.value)) {
            return None;
        }
        let fits = |source: &Source| {
            (may_span_lines || !source.text.contains('\n'))
                && source.text.len() < LONGEST_EXPRESSION
                && self
                    .samples(&source.text, Variables::Given)
                    .is_some_and(|it| agree(&expected, &it))
        };
        let written = guesses(resource, path).into_iter().filter_map(|guess| self.guessed(&guess));
        let converted = written.flat_map(|source| {
            let conversions = ["tostring", "tonumber", "tobool", "tomap", "tolist", "toset"];
            std::iter::once(source.clone()).chain(conversions.map(|name| source.inside(name)))
        });
        let mut whole = converted.filter_map(|source| self.for_each_instance(resource, source));
        let found = whole.find(fits).or_else(|| self.printed(&original).filter(fits));
        let is_secret = expected.iter().any(|sample| sample.value.holds_secret());
        let found = found.map(|source| Source { is_secret, ..source });
        self.known.borrow_mut().insert(key, found.clone());
        found
    }

    /// The instances of a block that repeats, with only these attributes.
    fn projected(&self, resource: &Resource, attributes: &Attributes) -> Option<Source> {
        let is_counted = matches!(resource.repetition, Repetition::Count(_));
        let key = if is_counted { "count_index" } else { "each_key" };
        let item = |path: &Vec<PathStep>| {
            let all = self.attribute(resource, path, false)?;
            let item = all.item.clone().unwrap_or_else(|| format!("{}[{key}]", all.operand()));
            Some(if all.is_secret { format!("sensitive({item})") } else { item })
        };
        let items = attributes.iter().map(item).collect::<Option<Vec<_>>>()?;
        let placed: Vec<_> =
            attributes.iter().map(Vec::as_slice).zip(items.iter().map(String::as_str)).collect();
        self.for_each_instance(resource, Source::term(projection::object(&placed)))
    }

    fn samples(&self, text: &str, way: Variables) -> Option<Vec<Sample>> {
        self.context.probe.samples(&self.context.outline.site(self.site).path, text, way)
    }

    fn guessed(&self, guess: &Guess<'_>) -> Option<Source> {
        Some(match guess {
            Guess::Part(value, rest) => self.expression(value).ok()?.followed_by(rest),
            Guess::InYaml(text, rest) => {
                self.expression(text).ok()?.inside("yamldecode").followed_by(rest)
            }
            Guess::Id(namespace, name) => {
                let namespace = self.expression(namespace).ok()?;
                let name = self.expression(name).ok()?;
                Source::term(format!(
                    "format(\"%s/%s\", {}, {})",
                    namespace.closed(),
                    name.closed()
                ))
            }
        })
    }

    fn for_each_instance(&self, resource: &Resource, source: Source) -> Option<Source> {
        let item = source.closed();
        let text = match &resource.repetition {
            Repetition::Single => return Some(source),
            Repetition::Count(count) => {
                let indexes = self.expression(count).ok()?.inside("range").text;
                format!("[for count_index in {indexes} : {item}]")
            }
            Repetition::ForEach(collection) => {
                self.reads.borrow_mut().add_for_each(collection, "each", &resource.body);
                let collection = self.expression(collection).ok()?.closed();
                // `terraform fmt` takes `in (` for a call.
                let gap = if collection.starts_with('(') { "" } else { " " };
                format!("{{ for each_key, each_value in{gap}{collection} : each_key => {item} }}")
            }
        };
        Some(Source { item: Some(item), ..Source::term(text) })
    }

    /// The text of one of the module's expressions, mended, as for an argument at the first level.
    pub fn expression(&self, expression: &Expr) -> Result<Source, Diagnostic> {
        self.rewritten(expression, Iterators::Renamed)
    }

    fn rewritten(&self, expression: &Expr, iterators: Iterators) -> Result<Source, Diagnostic> {
        self.reads.borrow_mut().add_expression(expression);
        let mut edits = Vec::new();
        let mut errors = Vec::new();
        expression.references(&mut |root, steps, span| match (root, steps.first()) {
            ("count" | "each", Some(Step { kind: StepKind::Attribute(name), span: last }))
                if iterators == Iterators::Renamed =>
            {
                edits.push(Edit::new(span.to(*last).range(), format!("{root}_{name}")));
            }
            _ => match self.reference(root, steps, span) {
                Ok(more) => edits.extend(more),
                Err(error) => errors.push(error),
            },
        });
        errors.into_iter().next().map_or(Ok(()), Err)?;
        let file = self.context.sources.file(expression.span.file);
        let range = expression.span.range();
        let indent = indent_at(&file.text, range.start);
        let text = reindented(edited(&file.text, range, edits).trim_end(), indent, 2);
        let is_operation = matches!(
            expression.kind,
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Conditional(_)
        );
        let is_term = !is_operation && !text.starts_with("<<") && !text.contains('*');
        Ok(Source { is_term, ..Source::term(text) })
    }

    /// The value as an expression, if one serves every instance and names only what stays.
    fn printed(&self, original: &str) -> Option<Source> {
        let print = |sample: &Sample| {
            let reach = sample.value.reach();
            let is_in_scope = (self.site == SiteId::ROOT || reach.variables.is_empty())
                && !reach.has_free_loop
                && reach.externals.iter().all(|external| {
                    external.module == sample.module
                        && super::inputs::moved(self.context, external).is_none()
                });
            (is_in_scope && !sample.value.holds_known_secret())
                .then(|| to_terraform(&sample.value, &mut |external| external.referent.to_string()))
        };
        [Variables::Open, Variables::Live].into_iter().find_map(|way| {
            let samples = self.samples(original, way)?;
            let mut texts = samples.iter().map(print);
            let text = texts.next()??;
            let is_term = samples[0].value.as_unknown().is_none() && !text.starts_with('-');
            texts
                .all(|other| other.as_ref() == Some(&text))
                .then_some(Source { is_term, ..Source::term(text) })
        })
    }
}

/// Whether it holds an object to which the server adds attributes.
fn is_partial(value: &Value) -> bool {
    value.as_mapping().is_some_and(|mapping| matches!(mapping.kind, MappingKind::Open(_)))
        || value.parts().into_iter().any(is_partial)
}

fn agree(expected: &[Sample], actual: &[Sample]) -> bool {
    let same = |(left, right): (&Sample, &Sample)| {
        left.value == right.value || comparable(&left.value) == comparable(&right.value)
    };
    expected.len() == actual.len() && expected.iter().zip(actual).all(same)
}

/// Without what two evaluations of one thing differ in: their loops' identities, marks, and the
/// types that they suppose of what is not known yet.
fn comparable(value: &Value) -> String {
    fn unconverted(unknown: &Value) -> Option<Value> {
        let Formula::Convert(inner) = unknown.formula()? else { return None };
        substitute(inner, &unconverted).ok()
    }
    let plain = substitute(value, &unconverted).unwrap_or_else(|_| value.clone());
    plain.to_json().map_or_else(|| literal(&plain), |json| json.to_string())
}
