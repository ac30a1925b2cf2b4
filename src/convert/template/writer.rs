//! Writes one template: keeps track of the loops and conditions around the current value, and of
//! what the text so far needs from the chart.

use std::rc::Rc;

use super::comments::{self, Comments};
use super::input::Inputs;
use super::live_variable::{LiveVariables, Place, Supply};
use super::node::Piece;
use super::pipeline::Pipeline;
use super::print::Printer;
use super::schema_rule::SchemaRule;
use super::text::Definitions;
use super::tidy::Facts;
use crate::base::limits;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::Naming;
use crate::terraform::eval::{Authored, Guard};
use crate::terraform::syntax::ast::{BinaryOperator, Name, UnaryOperator};
use crate::terraform::value::{Formula, LoopId, Value};

/// What becomes of an entry that is null.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    LeftOut,
    Written,
}

/// Why Helm cannot compute something. It completes "Helm has no exact form of ...".
#[derive(Debug, Clone)]
pub struct Blocked(pub String);

pub(super) type Translated<T = Pipeline> = Result<T, Blocked>;

pub(super) fn blocked<T>(what: impl Into<String>) -> Translated<T> {
    Err(Blocked(what.into()))
}

/// A use of live variables that has no exact translation.
#[derive(Debug, Clone)]
pub struct Obstacle {
    pub variables: SortedSet<Name>,
    pub what: String,
}

/// What some text needs from its chart. Entries may repeat.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub variables: Vec<Name>,
    /// The variables that are used where no secret is.
    pub in_the_open: Vec<Name>,
    pub inputs: Vec<Name>,
    /// The inputs that it reads whatever the values are.
    pub sure_inputs: Vec<Name>,
    /// What the chart's one check must require.
    pub chart_checks: Vec<String>,
    /// What the check around the current document requires.
    pub document_checks: Vec<String>,
    /// What the author called an expression, by its text.
    pub expression_names: Vec<(String, Name)>,
    pub demands: Vec<(Place, SchemaRule)>,
    pub obstacles: Vec<Obstacle>,
    /// The fixed named templates that it calls.
    pub helpers: Vec<&'static str>,
    /// The locals that it could take from a named template.
    pub locals: Vec<Name>,
}

impl Usage {
    pub fn absorb(&mut self, other: Self) {
        self.variables.extend(other.variables);
        self.in_the_open.extend(other.in_the_open);
        self.inputs.extend(other.inputs);
        self.sure_inputs.extend(other.sure_inputs);
        self.chart_checks.extend(other.chart_checks);
        self.demands.extend(other.demands);
        self.obstacles.extend(other.obstacles);
        self.helpers.extend(other.helpers);
        self.locals.extend(other.locals);
    }
}

/// What the templates of one chart have in common.
#[derive(Debug, Default)]
pub struct Shared {
    /// Its folder.
    pub chart: String,
    /// The inputs that the chart's one check requires.
    pub checked_inputs: SortedSet<Name>,
    /// Locals that may be written once, in `_helpers.tpl`.
    pub names: rustc_hash::FxHashMap<Value, Name>,
    /// Those that are used often enough, with the names of their templates.
    pub templates: SortedMap<Name, String>,
}

/// The template variables of a `range`.
pub(super) struct OpenLoop {
    pub id: LoopId,
    /// A set has none.
    pub key: Option<String>,
    pub element: String,
    pub uses_key: bool,
}

pub struct Writer<'a> {
    pub(super) live_variables: &'a LiveVariables,
    pub(super) inputs: &'a mut Inputs,
    pub(super) shared: &'a Shared,
    pub usage: Usage,
    pub(super) nulls: Nulls,
    /// Whether a list or map that turns out empty is left out, as a typed resource leaves it.
    pub omits_empty: bool,
    pub authored: Option<&'a Authored>,
    /// The [`Self::depth`] at which the document stands, once it is reached.
    pub(super) document_depth: Option<usize>,
    pub(super) loops: Vec<OpenLoop>,
    /// Conditions that hold here.
    assumptions: Vec<Value>,
    /// Grows with each expression that could fail if it were computed outside its conditions.
    pub(super) fallible_count: usize,
    pub(super) in_secret: bool,
    /// Words that name the resource, then the key that is being written.
    pub(super) site: Vec<String>,
    pub(super) field: Option<Rc<str>>,
    pub(super) definitions: &'a mut Definitions,
    steps: u64,
}

impl<'a> Writer<'a> {
    pub fn new(
        live_variables: &'a LiveVariables,
        inputs: &'a mut Inputs,
        shared: &'a Shared,
        definitions: &'a mut Definitions,
        site: Vec<String>,
    ) -> Self {
        Self {
            live_variables,
            inputs,
            shared,
            usage: Usage::default(),
            nulls: Nulls::LeftOut,
            omits_empty: false,
            authored: None,
            document_depth: None,
            loops: Vec::new(),
            assumptions: Vec::new(),
            fallible_count: 0,
            in_secret: false,
            site,
            field: None,
            definitions,
            steps: 0,
        }
    }

    /// A YAML document that exists under `guards`. It fails if only Terraform could repeat it.
    pub fn document(
        &mut self,
        guards: &[Guard],
        body: &Value,
        mut comments: Comments,
    ) -> Translated<String> {
        let mut pieces = Facts::default().tidied(self.pieces(guards, body)?);
        comments::into_document(&mut pieces, &mut comments);
        let mut printer = Printer::for_template();
        printer.pieces(&pieces, 0);
        Ok(printer.finish())
    }

    /// [`Self::document`], for its obstacles alone.
    pub fn rehearse(&mut self, guards: &[Guard], body: &Value) -> Translated<()> {
        self.pieces(guards, body).map(drop)
    }

    fn pieces(&mut self, guards: &[Guard], body: &Value) -> Translated<Vec<Piece>> {
        let pieces = self.guarded(guards, &mut |writer| Ok(vec![writer.checked_document(body)?]));
        self.spend(0).and(pieces)
    }

    /// Counts work, since formulas share parts and conditions multiply. Once the steps are used
    /// up, any answer will do: the whole text is refused.
    pub(super) fn spend(&mut self, steps: usize) -> Translated<()> {
        self.steps += steps as u64;
        if self.is_exhausted() { blocked("so large an expression") } else { Ok(()) }
    }

    /// Counts the work of one walk through a formula.
    pub(super) fn spend_on(&mut self, value: &Value) -> Translated<()> {
        self.spend(1 + value.summary().operations as usize / 16)
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > limits::TRANSLATION_STEPS
    }

    /// The body of the named template for a shared local.
    pub fn named_template(&mut self, local: &Value) -> Translated<String> {
        let text = if local.ty() == crate::terraform::value::Type::String {
            self.raw_text(local)?
        } else {
            let mut printer = Printer::for_template();
            printer.top_level(&self.collection(local)?);
            printer.finish().trim_end().to_owned()
        };
        self.spend(0).map(|()| text)
    }

    /// Runs `translate`, and forgets all that it noted if it fails.
    pub(super) fn attempt<T>(
        &mut self,
        translate: impl FnOnce(&mut Self) -> Translated<T>,
    ) -> Translated<T> {
        let usage = &self.usage;
        let before = [
            usage.variables.len(),
            usage.in_the_open.len(),
            usage.inputs.len(),
            usage.demands.len(),
            usage.sure_inputs.len(),
            usage.chart_checks.len(),
            usage.document_checks.len(),
            usage.helpers.len(),
        ];
        let inputs = self.inputs.count();
        let texts = self.definitions.count();
        translate(self).inspect_err(|_| {
            self.usage.variables.truncate(before[0]);
            self.usage.in_the_open.truncate(before[1]);
            self.usage.inputs.truncate(before[2]);
            self.usage.demands.truncate(before[3]);
            self.usage.sure_inputs.truncate(before[4]);
            self.usage.chart_checks.truncate(before[5]);
            self.usage.document_checks.truncate(before[6]);
            self.usage.helpers.truncate(before[7]);
            self.inputs.truncate(inputs);
            self.definitions.truncate(texts);
        })
    }

    /// Deals with a value that Helm cannot compute. It fails if the value changes within a loop,
    /// so that the loop as a whole is dealt with.
    pub(super) fn give_up(&mut self, value: &Value, why: Blocked) -> Translated {
        self.spend_on(value)?;
        let reach = value.reach();
        let is_written = |name: &Name| {
            self.live_variables.by_name.get(name).is_some_and(|live| live.supply == Supply::Written)
        };
        let variables: SortedSet<Name> = reach.variables.into_iter().filter(is_written).collect();
        if !variables.is_empty() {
            self.usage.obstacles.push(Obstacle { variables, what: why.0 });
            // The text is thrown away, since it is written again with these variables fixed.
            return Ok(Pipeline::atom("fixed"));
        }
        if reach.has_free_loop {
            return Err(why);
        }
        Ok(self.input(value, None))
    }

    /// For a form that the first version lacked. It is not used where it would change the keys of
    /// a folder's values, or of an input.
    pub(super) fn may_stay_live(&self, value: &Value) -> bool {
        self.live_variables.naming != Naming::Original && value.reach().externals.is_empty()
    }

    /// How many conditions and loops stand around this place.
    pub(super) fn depth(&self) -> usize {
        self.assumptions.len() + self.loops.len()
    }

    /// What a named template is given.
    pub(super) fn context(&self) -> Pipeline {
        Pipeline::atom(if self.loops.is_empty() { "." } else { "$" })
    }

    pub(super) fn values(&self) -> Pipeline {
        Pipeline::atom(if self.loops.is_empty() { ".Values" } else { "$.Values" })
    }

    pub(super) fn variable(&mut self, name: &Name) -> Pipeline {
        self.usage.variables.push(name.clone());
        if !self.in_secret {
            self.usage.in_the_open.push(name.clone());
        }
        self.values().field(name)
    }

    /// Has the schema enforce something about a value, if the given values allow that.
    pub(super) fn demand(&mut self, value: &Value, demand: SchemaRule) -> bool {
        let Some(place) = Place::of(value) else { return false };
        let holds = self.live_variables.samples(&place).iter().all(|sample| demand.admits(sample));
        let holds = holds
            && match &demand {
                SchemaRule::Type(ty) => {
                    self.live_variables
                        .taken_for
                        .borrow_mut()
                        .entry(place.clone())
                        .or_insert_with(|| ty.clone())
                        == ty
                }
                _ => true,
            };
        if holds {
            self.usage.demands.push((place, demand));
        }
        holds
    }

    pub(super) fn assuming<T>(&mut self, condition: &Value, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.assumptions.len();
        self.assume(condition);
        let result = run(self);
        self.assumptions.truncate(outer);
        result
    }

    fn assume(&mut self, condition: &Value) {
        if self.spend(1).is_err() {
            return;
        }
        match condition.formula() {
            Some(Formula::Binary(BinaryOperator::And, left, right)) => {
                for side in [left, right] {
                    self.assume(side);
                }
            }
            Some(Formula::Unary(UnaryOperator::Not, inner)) => {
                if let Some(Formula::Binary(BinaryOperator::Or, left, right)) = inner.formula() {
                    for side in [left, right] {
                        self.assume(&side.negated());
                    }
                }
            }
            _ => {}
        }
        self.assumptions.push(condition.clone());
    }

    pub(super) fn is_conditional(&self) -> bool {
        !self.assumptions.is_empty()
    }

    /// Whether the conditions around this place decide a condition.
    pub(super) fn assumed(&mut self, condition: &Value) -> Option<bool> {
        if self.assumptions.is_empty() {
            return None;
        }
        self.spend(self.assumptions.len() / 8).ok()?;
        let opposite = condition.negated();
        let truth = self.assumptions.iter().find_map(|fact| {
            if fact == condition { Some(true) } else { (*fact == opposite).then_some(false) }
        })?;
        self.fallible_count += 1;
        Some(truth)
    }

    /// Runs with a value's mark in force, so that what it is made of counts as secret too.
    pub(super) fn marked_by<T>(&mut self, value: &Value, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.in_secret;
        self.in_secret |= value.is_sensitive();
        let result = run(self);
        self.in_secret = outer;
        result
    }
}
