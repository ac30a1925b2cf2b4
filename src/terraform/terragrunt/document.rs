//! One Terragrunt file with its includes, and the sections that they give together.

use std::cell::OnceCell;
use std::rc::Rc;

use super::merge::Strategy;
use super::mounts::Rooted;
use super::reader::{Reader, text};
use super::schema;
use crate::base::diagnostic::{Code, Diagnostic, Exposure, Span, did_you_mean};
use crate::base::files::{Files, path, read_text};
use crate::base::sorted::SortedMap;
use crate::terraform::config::{invalid, parse_values, parse_with_blocks};
use crate::terraform::eval::{Evaluated, Machine, Memo};
use crate::terraform::syntax::ast::{Block, Body, Expr, Name};
use crate::terraform::value::Value;

/// What a stack writes beside a unit, to be merged over it.
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";

pub(super) struct Document<'a> {
    pub reader: &'a Reader<'a>,
    /// An absolute path.
    pub file: String,
    /// Functions such as `file` start from the document's own folder.
    pub files: Rooted<'a>,
    /// The folder of the document that includes this one.
    pub includer: Option<String>,
    pub body: Body,
    pub start: Span,
    /// In a stack, what `unit` and `stack` refer to.
    pub components: OnceCell<Value>,
    /// The merged `dependency` blocks, which a document shares with those that it includes.
    pub dependencies: Rc<OnceCell<Evaluated>>,
    includes: Vec<Include<'a>>,
    autoinclude: Option<Box<Document<'a>>>,
    locals: SortedMap<Name, Expr>,
    local_values: Memo<Name, Value>,
    sections: Memo<Name, Value>,
}

pub(super) struct Include<'a> {
    pub name: Option<Name>,
    pub document: Document<'a>,
    strategy: Strategy,
}

impl<'a> Document<'a> {
    /// Reads the unit's file. `from_stack` is the `autoinclude` block that its stack gives it.
    pub fn open_unit(
        reader: &'a Reader<'a>,
        file: &str,
        from_stack: Option<Self>,
    ) -> Evaluated<Self> {
        let mut unit = Self::with_includes(reader, file)?;
        let beside = path::join(&path::parent(file), AUTOINCLUDE_FILE);
        let mut autoinclude = from_stack;
        if autoinclude.is_none() && reader.kind(&beside).map_err(|it| it.at(unit.start))?.is_some()
        {
            autoinclude = Some(Self::parse(reader, &beside, Some(schema::UNIT), None)?);
        }
        unit.autoinclude = autoinclude.map(|document| {
            Box::new(Self { dependencies: Rc::clone(&unit.dependencies), ..document })
        });
        unit.share_features()?;
        unit.share_dependencies();
        Ok(unit)
    }

    /// Reads a file for `read_terragrunt_config`.
    pub fn open(reader: &'a Reader<'a>, file: &str) -> Evaluated<Self> {
        let document = Self::with_includes(reader, file)?;
        document.share_dependencies();
        Ok(document)
    }

    fn with_includes(reader: &'a Reader<'a>, file: &str) -> Evaluated<Self> {
        let is_stack = path::file_name(file) == super::stack::STACK_FILE;
        let is_values = path::file_name(file) == super::scope::VALUES_FILE;
        let kind = if is_stack { schema::STACK } else { schema::UNIT };
        let mut document = Self::parse(reader, file, (!is_values).then_some(kind), None)?;
        let includes = document.body.blocks_of("include").map(|block| document.include(block));
        document.includes = includes.collect::<Evaluated<_>>()?;
        Ok(document)
    }

    /// With no `kind` it is a file of plain values.
    pub fn parse(
        reader: &'a Reader<'a>,
        file: &str,
        kind: Option<&str>,
        named_at: Option<Span>,
    ) -> Evaluated<Self> {
        let way = reader.way_to(file);
        let text = read_text(reader.files, &way).map_err(|fault| Diagnostic {
            span: named_at,
            ..Diagnostic::error(fault.code, fault.message)
        })?;
        // Such files hold the values of variables, as a var file does.
        let shown = reader.files.stored_at(&way);
        let id = reader.sources.add(&shown, Rc::clone(&text), Exposure::Confidential);
        let body = match kind {
            Some(kind) if way.strip_suffix(".json").is_some() => {
                parse_with_blocks(id, &text, kind, schema::labels)?
            }
            _ => {
                let (body, errors) = parse_values(id, &way, &text);
                errors.into_iter().next().map_or(Ok(body), Err)?
            }
        };
        if let Some(kind) = kind {
            schema::check(kind, &body)?;
        }
        Ok(Self::of(reader, file, body, Span::new(id, 0..0)))
    }

    fn of(reader: &'a Reader<'a>, file: &str, body: Body, start: Span) -> Self {
        let locals = body.blocks_of("locals").flat_map(|block| &block.body.attributes);
        Self {
            reader,
            file: file.to_owned(),
            files: Rooted::at(reader.files, &path::parent(file)),
            includer: None,
            locals: locals.map(|local| (local.name.clone(), local.value.clone())).collect(),
            body,
            start,
            components: OnceCell::new(),
            dependencies: Rc::default(),
            includes: Vec::new(),
            autoinclude: None,
            local_values: Memo::default(),
            sections: Memo::default(),
        }
    }

    /// A block of this document as a document of its own, in which the same names hold.
    pub fn excerpt(&self, block: &Block) -> Self {
        Self {
            locals: self.locals.clone(),
            components: self.components.clone(),
            ..Self::of(self.reader, &self.file, block.body.clone(), block.header)
        }
    }

    fn include(&self, block: &Block) -> Evaluated<Include<'a>> {
        let arguments = self.object_of(&block.body)?;
        let text = |name| text(&arguments, name).map_err(|fault| fault.at(block.header));
        let file =
            text("path")?.ok_or_else(|| invalid(block.header, "`include` needs a `path`"))?;
        let strategy = Strategy::named(text("merge_strategy")?).ok_or_else(|| {
            invalid(block.header, "`merge_strategy` must be `shallow`, `deep` or `no_merge`")
        })?;
        let folder = self.files.root();
        let file = path::join(folder, file);
        let mut document = Self::parse(self.reader, &file, Some(schema::UNIT), Some(block.header))?;
        if let Some(nested) = document.body.blocks_of("include").next() {
            return Err(invalid(nested.header, "a file that is included cannot include another")
                .hint("include both in the unit, or use `read_terragrunt_config`")
                .into());
        }
        document.includer = Some(folder.to_owned());
        document.dependencies = Rc::clone(&self.dependencies);
        Ok(Include { name: block.labels.first().cloned(), document, strategy })
    }

    fn share_features(&self) -> Evaluated<()> {
        let features = self.section("feature")?;
        for (name, feature) in features.as_mapping().iter().flat_map(|all| &all.entries) {
            if let Some(default) = feature.get("default") {
                self.reader.features.borrow_mut().insert(name.clone(), default.clone());
            }
        }
        Ok(())
    }

    fn share_dependencies(&self) {
        let merged = self.section("dependency");
        self.dependencies.get_or_init(|| merged);
    }

    pub fn includes(&self) -> &[Include<'a>] {
        &self.includes
    }

    /// This document and those that are merged into it, the one that wins first.
    pub fn merged(&self) -> impl Iterator<Item = &Self> {
        let included = self.includes.iter().rev().filter(|it| it.strategy != Strategy::Separate);
        self.autoinclude.as_deref().into_iter().chain([self]).chain(included.map(|it| &it.document))
    }

    /// What `get_terragrunt_dir` gives.
    pub fn terragrunt_folder(&self) -> &str {
        self.includer.as_deref().unwrap_or(self.files.root())
    }

    /// Where a section is written, for a message.
    pub fn place_of(&self, name: &str) -> Span {
        let place = self.merged().find_map(|Self { body, .. }| {
            let block = body.blocks_of(name).next().map(|block| block.header);
            block.or(body.attribute(name).map(|attribute| attribute.span))
        });
        place.unwrap_or(self.start)
    }

    /// Where the attribute or the labelled block `name` of a section is written.
    pub fn place_in(&self, section: &str, name: &str) -> Span {
        let is_named = |block: &&Block| block.labels.first().is_some_and(|it| &**it == name);
        for document in self.merged() {
            for block in document.body.blocks_of(section) {
                let labelled = [block].into_iter().chain(&block.body.blocks).find(is_named);
                let attribute = block.body.attribute(name).map(|attribute| attribute.span);
                if let Some(place) = labelled.map(|block| block.header).or(attribute) {
                    return place;
                }
            }
        }
        self.place_of(section)
    }

    /// The whole document as an object, as `read_terragrunt_config` gives it.
    pub fn as_value(&self) -> Evaluated {
        let mut sections = Vec::new();
        for Self { body, .. } in self.merged() {
            let attributes = body.attributes.iter().map(|attribute| &attribute.name);
            for name in attributes.chain(body.blocks.iter().map(|block| &block.kind)) {
                if &**name != "include" {
                    sections.push((name.clone(), self.exposed(name)?));
                }
            }
        }
        Ok(Value::object(sections))
    }

    /// A section as another file sees it.
    pub fn exposed(&self, name: &str) -> Evaluated {
        if name == "dependency" { self.all_dependencies(self.start) } else { self.section(name) }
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
            let mut merged = self.own_section(name)?;
            if let Some(autoinclude) = &self.autoinclude {
                merged = Strategy::Shallow.merge(name, &merged, &autoinclude.section(name)?);
            }
            for include in self.includes.iter().rev() {
                if include.strategy != Strategy::Separate {
                    let included = include.document.section(name)?;
                    merged = include.strategy.merge(name, &included, &merged);
                }
            }
            Ok(merged)
        })
    }

    fn own_section(&self, name: &str) -> Evaluated {
        let attribute = self.body.attribute(name).map(|attribute| self.evaluate(&attribute.value));
        let mut labelled = Vec::new();
        for block in self.body.blocks_of(name) {
            let object = self.object_of(&block.body)?;
            match block.labels.first() {
                None => return Ok(object),
                Some(label) => labelled.push((label.clone(), object)),
            }
        }
        let written = attribute.transpose()?.unwrap_or(Value::NULL);
        if labelled.is_empty() {
            return Ok(written);
        }
        Ok(Strategy::Shallow.merge(name, &written, &Value::object(labelled)))
    }

    /// A block's arguments, and its `extra_arguments` by name. Hooks are left alone.
    pub fn object_of(&self, body: &Body) -> Evaluated {
        let mut entries = Vec::new();
        for attribute in &body.attributes {
            entries.push((attribute.name.clone(), self.evaluate(&attribute.value)?));
        }
        let mut extra = Vec::new();
        for block in body.blocks_of("extra_arguments") {
            extra.push((block.labels.concat(), self.object_of(&block.body)?));
        }
        if !extra.is_empty() {
            entries.push(("extra_arguments".into(), Value::object(extra)));
        }
        Ok(Value::object(entries))
    }

    pub fn evaluate(&self, expression: &Expr) -> Evaluated {
        Machine::new(&self.files, self.reader.sources).evaluate(expression, self)
    }

    pub fn local(&self, name: &Name, span: Span) -> Evaluated {
        let Some(expression) = self.locals.get(name) else {
            let guess = did_you_mean(name, self.locals.keys().map(|name| &**name));
            return Err(undefined(format!("this file has no local `{name}`{guess}"), span).into());
        };
        let address = || format!("local.{name}");
        self.local_values
            .get(name, &self.reader.pending, span, address, || self.evaluate(expression))
    }
}

pub(super) fn undefined(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error(Code::UndefinedReference, message).at(span)
}
