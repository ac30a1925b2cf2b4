//! One Terragrunt file with its includes, and what the names in it mean.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::merge::Strategy;
use super::working_copy::WorkingCopy;
use crate::base::diagnostic::{Code, Diagnostic, Exposure, Fault, Sources, Span, did_you_mean};
use crate::base::files::{Files, path, read_text};
use crate::base::secret_names::looks_secret;
use crate::terraform::config::{invalid, parse_values};
use crate::terraform::eval::{Evaluated, Machine, Memo, Pending, Scope};
use crate::terraform::syntax::ast::{Block, Body, Expr, Name, Step, StepKind};
use crate::terraform::value::{External, Referent, Type, Value};

/// Where `terragrunt stack generate` leaves what `values` refers to.
const VALUES_FILE: &str = "terragrunt.values.hcl";

/// What all the files of one unit share.
pub(super) struct Reader<'a> {
    /// Its root is the unit's folder.
    pub files: &'a dyn Files,
    pub sources: &'a Sources,
    pub pending: Pending,
    /// What `read_terragrunt_config` gave, by absolute path.
    pub configs: Memo<String, Value>,
    /// Each distinct `run_cmd`: its folder and its arguments.
    pub commands: RefCell<Vec<(String, Vec<Value>)>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files, sources: &'a Sources) -> Self {
        Self {
            files,
            sources,
            pending: Pending::default(),
            configs: Memo::default(),
            commands: RefCell::default(),
        }
    }

    /// From an absolute path to the one that messages show.
    pub fn shown(&self, path: &str) -> String {
        path::relative(self.files.root(), path)
    }
}

pub(super) struct Document<'a> {
    pub reader: &'a Reader<'a>,
    /// Functions such as `file` start from the document's own folder.
    pub files: WorkingCopy<'a>,
    /// The folder of the document that includes this one.
    pub includer: Option<String>,
    includes: OnceCell<Vec<Include<'a>>>,
    body: Body,
    start: Span,
    locals: BTreeMap<Name, Expr>,
    local_values: Memo<Name, Value>,
    sections: Memo<Name, Value>,
}

pub(super) struct Include<'a> {
    pub name: Option<Name>,
    pub document: Document<'a>,
    strategy: Strategy,
}

impl<'a> Document<'a> {
    /// Reads the file at an absolute path, and those that it includes.
    pub fn open(reader: &'a Reader<'a>, path: &str) -> Evaluated<Self> {
        let document = Self::parse(reader, path, None, None)?;
        let includes = document.body.blocks_of("include").map(|block| document.include(block));
        let includes = includes.collect::<Evaluated<_>>()?;
        document.includes.get_or_init(|| includes);
        Ok(document)
    }

    fn parse(
        reader: &'a Reader<'a>,
        path: &str,
        includer: Option<String>,
        named_at: Option<Span>,
    ) -> Evaluated<Self> {
        let shown = reader.shown(path);
        let text = read_text(reader.files, &shown).map_err(|fault| Diagnostic {
            span: named_at,
            ..Diagnostic::error(fault.code, fault.message)
        })?;
        // Such files hold the values of variables, as a var file does.
        let file = reader.sources.add(&shown, Rc::clone(&text), Exposure::Confidential);
        let (mut body, errors) = parse_values(file, &shown, &text);
        if let Some(error) = errors.into_iter().next() {
            return Err(error.into());
        }
        let locals =
            body.take_blocks(&["locals"]).into_iter().flat_map(|block| block.body.attributes);
        Ok(Self {
            reader,
            files: WorkingCopy::seen_from(reader.files, &path::parent(path)),
            includer,
            includes: OnceCell::new(),
            locals: locals.map(|local| (local.name, local.value)).collect(),
            body,
            start: Span::new(file, 0..0),
            local_values: Memo::default(),
            sections: Memo::default(),
        })
    }

    fn include(&self, block: &Block) -> Evaluated<Include<'a>> {
        let arguments = self.object_of(&block.body)?;
        let text = |name| arguments.get(name).and_then(Value::as_str);
        let file = text("path")
            .ok_or_else(|| invalid(block.header, "`include` needs a `path` that is known"))?;
        let strategy = Strategy::named(text("merge_strategy")).ok_or_else(|| {
            invalid(block.header, "`merge_strategy` must be `shallow`, `deep` or `no_merge`")
        })?;
        let folder = self.files.root();
        let document = Self::parse(
            self.reader,
            &path::join(folder, file),
            Some(folder.into()),
            Some(block.header),
        )?;
        if let Some(nested) = document.body.blocks_of("include").next() {
            return Err(invalid(nested.header, "a file that is included cannot include another")
                .hint("include both in the unit, or use `read_terragrunt_config`")
                .into());
        }
        Ok(Include { name: block.labels.first().cloned(), document, strategy })
    }

    pub fn includes(&self) -> &[Include<'a>] {
        self.includes.get().map_or(&[], Vec::as_slice)
    }

    /// What `get_terragrunt_dir` gives.
    pub fn terragrunt_folder(&self) -> &str {
        self.includer.as_deref().unwrap_or(self.files.root())
    }

    /// Where a section is written, for a message.
    pub fn place_of(&self, name: &str) -> Span {
        let included = self.includes().iter().rev().map(|include| &include.document);
        let place = [self].into_iter().chain(included).find_map(|Self { body, .. }| {
            let block = body.blocks_of(name).next().map(|block| block.header);
            block.or(body.attribute(name).map(|attribute| attribute.span))
        });
        place.unwrap_or(self.start)
    }

    /// The whole document as an object, as `read_terragrunt_config` gives it.
    pub fn as_value(&self) -> Evaluated {
        let merged = self.includes().iter().map(|include| &include.document);
        let bodies = [self].into_iter().chain(merged).map(|document| &document.body);
        let names = bodies.flat_map(|body| {
            let blocks = body.blocks.iter().map(|block| &*block.kind);
            body.attributes.iter().map(|attribute| &*attribute.name).chain(blocks)
        });
        let names = names
            .filter(|name| *name != "include")
            .chain((!self.locals.is_empty()).then_some("locals"));
        Ok(Value::object(
            names.map(|name| Ok((name, self.section(name)?))).collect::<Evaluated<Vec<_>>>()?,
        ))
    }

    /// A top-level attribute or the blocks of one kind, merged with what is included. Null if absent.
    pub fn section(&self, name: &str) -> Evaluated {
        let place = self.place_of(name);
        let address = || format!("{name} of {}", self.reader.sources.place(place).0);
        self.sections.get(&name.into(), &self.reader.pending, place, address, || {
            if name == "locals" {
                let locals =
                    self.locals.keys().map(|name| Ok((name.clone(), self.local(name, place)?)));
                return Ok(Value::object(locals.collect::<Evaluated<Vec<_>>>()?));
            }
            let mut merged = self
                .includes()
                .iter()
                .rev()
                .filter(|include| include.strategy != Strategy::Separate);
            merged.try_fold(self.own_section(name)?, |value, include| {
                let included = include.document.section(name)?;
                Ok(include.strategy.merge(name, &included, &value))
            })
        })
    }

    fn own_section(&self, name: &str) -> Evaluated {
        let attribute = self.body.attribute(name).map(|attribute| self.evaluate(&attribute.value));
        let mut labelled = Vec::new();
        for block in self.body.blocks_of(name) {
            labelled.push(match block.labels.first() {
                None => return self.object_of(&block.body),
                Some(label) if name == "dependency" => (label.clone(), dependency(label)),
                Some(label) => (label.clone(), self.object_of(&block.body)?),
            });
        }
        let written = attribute.transpose()?.unwrap_or(Value::NULL);
        if labelled.is_empty() {
            return Ok(written);
        }
        Ok(Strategy::Shallow.merge(name, &written, &Value::object(labelled)))
    }

    /// A block's arguments, and its `extra_arguments` by name. Hooks are left alone.
    fn object_of(&self, body: &Body) -> Evaluated {
        let mut entries = Vec::new();
        for attribute in &body.attributes {
            entries.push((attribute.name.clone(), self.evaluate(&attribute.value)?));
        }
        let extra = body
            .blocks_of("extra_arguments")
            .map(|block| Ok((block.labels.concat(), self.object_of(&block.body)?)));
        let extra = extra.collect::<Evaluated<Vec<_>>>()?;
        entries
            .extend((!extra.is_empty()).then(|| ("extra_arguments".into(), Value::object(extra))));
        Ok(Value::object(entries))
    }

    fn evaluate(&self, expression: &Expr) -> Evaluated {
        Machine::new(&self.files, self.reader.sources).evaluate(expression, self)
    }

    fn local(&self, name: &Name, span: Span) -> Evaluated {
        let Some(expression) = self.locals.get(name) else {
            let guess = did_you_mean(name, self.locals.keys().map(|name| &**name));
            return Err(undefined(format!("this file has no local `{name}`{guess}"), span).into());
        };
        let address = || format!("local.{name}");
        self.local_values
            .get(name, &self.reader.pending, span, address, || self.evaluate(expression))
    }

    /// Only the section that is named is evaluated, since another may wait for this one.
    fn included(&self, steps: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        let first = name_at(steps, 0);
        let include = self
            .includes()
            .iter()
            .find(|include| include.name.is_none() || include.name.as_ref() == first);
        let include = include.ok_or_else(|| undefined("no `include` block has this name", span))?;
        let used = usize::from(include.name.is_some());
        match name_at(steps, used) {
            Some(section) => Ok((include.document.section(section)?, used + 1)),
            None => Ok((include.document.as_value()?, used)),
        }
    }

    fn feature(&self, name: &str, span: Span) -> Evaluated {
        let features = self.section("feature")?;
        let default = features.at(&[name, "default"]);
        let default = default.ok_or_else(|| {
            undefined(format!("there is no feature `{name}` with a default"), span)
        })?;
        Ok(Value::object([("value", default.clone())]))
    }
}

impl Scope for Document<'_> {
    fn resolve(&self, root: &str, steps: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        match (root, name_at(steps, 0)) {
            ("local", Some(name)) => Ok((self.local(name, span)?, 1)),
            ("local", None) => Ok((self.section("locals")?, 0)),
            ("dependency", Some(name)) => Ok((dependency(name), 1)),
            ("dependency", None) => Ok((self.section("dependency")?, 0)),
            ("feature", Some(name)) => Ok((self.feature(name, span)?, 1)),
            ("include", _) => self.included(steps, span),
            ("values", _) => {
                let file = path::join(self.terragrunt_folder(), VALUES_FILE);
                Ok((self.read_config(&file, span)?, 0))
            }
            _ => Err(undefined("Terragrunt has nothing of this name", span)
                .hint("a reference starts with `local`, `dependency`, `include`, `feature` or `values`")
                .into()),
        }
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, Fault>> {
        self.function(name, arguments, self.start)
    }

    fn is_secret(&self, _: &External, attribute: &str) -> bool {
        looks_secret(attribute)
    }
}

fn name_at(steps: &[Step], at: usize) -> Option<&Name> {
    match &steps.get(at)?.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(key) => key.as_text(),
        StepKind::Splat(_) => None,
    }
}

fn dependency(name: &str) -> Value {
    External::in_root(Referent::Dependency(name.into())).into_value(Type::Dynamic)
}

fn undefined(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error(Code::UndefinedReference, message).at(span)
}
