//! Writes one template: keeps track of the loops and conditions around the current value, and of
//! what the text so far needs from the chart.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::arithmetic::is_count;
use super::input::{Inputs, PROVIDED, may_be_empty, provided};
use super::live_variable::{LiveVariables, Place, Supply};
use super::node::Piece;
use super::pipeline::Pipeline;
use super::print::Printer;
use super::schema_rule::SchemaRule;
use super::text::Definitions;
use crate::base::limits;
use crate::convert::layout::{INPUTS_KEY, ValueKey};
use crate::terraform::eval::Guard;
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
    pub variables: BTreeSet<Name>,
    pub what: String,
}

/// What some text needs from its chart. Entries may repeat.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub variables: Vec<Name>,
    /// The variables that are used where no secret is.
    pub in_the_open: Vec<Name>,
    pub inputs: Vec<Name>,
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
        self.demands.extend(other.demands);
        self.obstacles.extend(other.obstacles);
        self.helpers.extend(other.helpers);
        self.locals.extend(other.locals);
    }
}

/// Locals that may be written once, in `_helpers.tpl`.
#[derive(Debug, Default)]
pub struct Shared {
    pub names: rustc_hash::FxHashMap<Value, Name>,
    /// Those that are used often enough, with the names of their templates.
    pub templates: BTreeMap<Name, String>,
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
    pub fn document(&mut self, guards: &[Guard], body: &Value) -> Translated<String> {
        let pieces = self.pieces(guards, body)?;
        let mut printer = Printer::for_template();
        printer.pieces(&pieces, 0);
        Ok(printer.finish())
    }

    /// [`Self::document`], for its obstacles alone.
    pub fn rehearse(&mut self, guards: &[Guard], body: &Value) -> Translated<()> {
        self.pieces(guards, body).map(drop)
    }

    fn pieces(&mut self, guards: &[Guard], body: &Value) -> Translated<Vec<Piece>> {
        let pieces =
            self.guarded(guards, &mut |writer| Ok(vec![Piece::Document(writer.node(body)?)]));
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
        ];
        let (inputs, texts) = (self.inputs.count(), self.definitions.count());
        translate(self).inspect_err(|_| {
            self.usage.variables.truncate(before[0]);
            self.usage.in_the_open.truncate(before[1]);
            self.usage.inputs.truncate(before[2]);
            self.usage.demands.truncate(before[3]);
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
        let variables: BTreeSet<Name> = reach.variables.into_iter().filter(is_written).collect();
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

    pub(super) fn input(&mut self, value: &Value, demand: Option<SchemaRule>) -> Pipeline {
        let value = value.clone().sensitive_if(self.in_secret);
        let input = self.inputs.register(&value, || {
            self.site.iter().cloned().chain(self.field.as_deref().map(str::to_owned)).collect()
        });
        input.demands.extend(demand);
        let key = input.key.clone();
        self.usage.inputs.push(key.clone());
        self.fallible_count += 1;
        let name = ValueKey::Input(key.clone()).to_string();
        let place = self.values().field(INPUTS_KEY).field(&key);
        if may_be_empty(&value) {
            self.usage.helpers.push(PROVIDED);
            return Pipeline::call("and", [provided(self.values(), [name.as_str()]), place]);
        }
        let message = Pipeline::string(&format!("{name} is required"));
        let input = Pipeline::call("required", [message, place]);
        // Under `helm lint`, `required` gives "" for what is missing.
        match value.ty() {
            ty if ty.is_mapping() => input.pipe("default dict"),
            ty if ty.is_sequence() => input.pipe("default list"),
            // Helm reads every number as a float.
            _ if is_count(&value) => input.pipe("int64"),
            _ => input,
        }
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
