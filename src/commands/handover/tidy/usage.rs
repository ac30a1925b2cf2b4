//! Which of a configuration's declarations something needs.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use regex::Regex;

use crate::base::diagnostic::Sources;
use crate::base::files::Files;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::handover::rewrite::code::{CodeFile, is_passive, values_read};
use crate::commands::handover::rewrite::{CONDITIONS, is_own};
use crate::terraform::config::{Mode, Module, ModuleCall, Repetition};
use crate::terraform::eval::Reference;
use crate::terraform::syntax::ast::{Block, Body, Expr, Name, Step, StepKind};

pub const ROOT: &str = ".";
const META_ARGUMENTS: [&str; 6] =
    ["source", "version", "count", "for_each", "providers", "depends_on"];

/// What does nothing unless something needs it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Variable(Name),
    Local(Name),
    /// `TYPE.LABEL`.
    Data(String),
    Call(Name),
    Output(Name),
}

impl Symbol {
    /// `None` for `locals`, which declares several.
    pub fn declared_by(block: &Block) -> Option<Self> {
        let label = block.labels.first()?.clone();
        match &*block.kind {
            "variable" => Some(Self::Variable(label)),
            "data" => Some(Self::Data(block.labels.join("."))),
            "module" => Some(Self::Call(label)),
            "output" => Some(Self::Output(label)),
            _ => None,
        }
    }

    pub fn of(self, folder: &str) -> Declaration {
        Declaration { folder: folder.to_owned(), symbol: self }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Data(name) => write!(f, "data.{name}"),
            Self::Call(name) => write!(f, "module.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declaration {
    pub folder: String,
    pub symbol: Symbol,
}

/// Once all of `given` are needed, so are `needs`.
struct Rule {
    given: Vec<Declaration>,
    needs: Vec<Declaration>,
}

pub struct Usage<'a> {
    /// By folder.
    pub modules: SortedMap<&'a str, (&'a Module, Vec<CodeFile>)>,
    /// What the root's own modules declare outside JSON, with the files that declare it.
    pub declared: SortedMap<Declaration, Vec<String>>,
    rules: Vec<Rule>,
}

impl<'a> Usage<'a> {
    /// `files` are those that Terraform sees.
    pub fn of(root: &'a Module, files: &dyn Files, sources: &Sources) -> Result<Self> {
        let mut modules = SortedMap::new();
        for module in root.reached() {
            let code = CodeFile::all_in(files, sources, &module.folder);
            let code = code.map_err(|error| anyhow!(error.message))?;
            modules.insert(module.folder.as_str(), (module, code));
        }
        let usage = Self { modules, declared: SortedMap::new(), rules: Vec::new() };
        let mut declared: SortedMap<Declaration, Vec<String>> = SortedMap::new();
        let mut rules = Vec::new();
        for (module, code) in usage.modules.values() {
            let is_editable = usage.is_editable(module);
            for file in code {
                let mut reader = Reader { usage: &usage, module, found: Found::default() };
                reader.file(file);
                rules.extend(reader.found.rules);
                if !is_editable {
                    // Another root may need these, but a call still goes with its last use.
                    rules.push(Rule { given: Vec::new(), needs: reader.found.declared });
                    continue;
                }
                for declaration in reader.found.declared {
                    declared.entry(declaration).or_default().push(file.path.clone());
                }
            }
        }
        Ok(Self { declared, rules, ..usage })
    }

    /// All that is needed, if `kept` stays whatever happens.
    pub fn needed(&self, kept: SortedSet<Declaration>) -> SortedSet<Declaration> {
        let mut needed = kept;
        let mut waiting: Vec<&Rule> = self.rules.iter().collect();
        loop {
            let before = waiting.len();
            waiting.retain(|rule| {
                let holds = rule.given.iter().all(|it| needed.contains(it));
                if holds {
                    needed.extend(rule.needs.iter().cloned());
                }
                !holds
            });
            if waiting.len() == before {
                return needed;
            }
        }
    }

    fn has_json(&self, module: &Module) -> bool {
        self.modules[module.folder.as_str()].1.iter().any(CodeFile::is_json)
    }

    /// A variable can go only if every call can lose its argument.
    fn is_editable(&self, module: &Module) -> bool {
        let calls_it = |caller: &Module| {
            caller
                .calls
                .values()
                .filter_map(|it| it.module.as_ref())
                .any(|it| it.folder == module.folder)
        };
        let mut callers =
            self.modules.values().map(|(caller, _)| *caller).filter(|it| calls_it(it));
        is_own(&module.folder)
            && callers.all(|caller| is_own(&caller.folder) && !self.has_json(caller))
    }

    /// Whether it has a block that Terraform acts on, read or not.
    fn acts(&self, call: &ModuleCall) -> bool {
        let Some(module) = &call.module else { return true };
        let mut blocks =
            self.modules[module.folder.as_str()].1.iter().flat_map(|it| &it.body.blocks);
        self.has_json(module)
            || blocks.any(|block| &*block.kind != "module" && !is_passive(&block.kind))
            || module.calls.values().any(|inner| self.acts(inner))
    }
}

#[derive(Default)]
struct Found {
    declared: Vec<Declaration>,
    rules: Vec<Rule>,
}

/// Reads one file of a module.
struct Reader<'r, 'a> {
    usage: &'r Usage<'a>,
    module: &'a Module,
    found: Found,
}

impl Reader<'_, '_> {
    fn rule(&mut self, given: Vec<Declaration>, needs: Vec<Declaration>) {
        self.found.rules.push(Rule { given, needs });
    }

    fn file(&mut self, file: &CodeFile) {
        if file.is_json() {
            return self.json(&file.text);
        }
        let folder = self.module.folder.as_str();
        for block in &file.body.blocks {
            let Some(symbol) = Symbol::declared_by(block) else {
                self.other_block(block);
                continue;
            };
            let own = symbol.of(folder);
            self.found.declared.push(own.clone());
            let has_check = ["lifecycle", "precondition"]
                .iter()
                .any(|it| block.body.blocks_of(it).next().is_some());
            if has_check || (folder == ROOT && matches!(own.symbol, Symbol::Output(_))) {
                self.rule(Vec::new(), vec![own.clone()]);
            }
            match &own.symbol {
                Symbol::Call(name) if let Some(call) = self.module.calls.get(name) => {
                    self.call(block, call)
                }
                _ => self.rule(vec![own], self.in_body(&block.body)),
            }
        }
    }

    fn other_block(&mut self, block: &Block) {
        match &*block.kind {
            "locals" => {
                for local in &block.body.attributes {
                    let own = Symbol::Local(local.name.clone()).of(&self.module.folder);
                    self.found.declared.push(own.clone());
                    // The guard only watches its variables.
                    if &*local.name != CONDITIONS {
                        self.rule(vec![own], self.in_expression(&local.value));
                    }
                }
            }
            "moved" | "removed" => {}
            _ => self.rule(Vec::new(), self.in_body(&block.body)),
        }
    }

    fn call(&mut self, block: &Block, call: &ModuleCall) {
        let own = Symbol::Call(call.name.clone()).of(&self.module.folder);
        if self.usage.acts(call) {
            self.rule(Vec::new(), vec![own.clone()]);
        }
        self.rule(vec![own.clone()], self.awaited(&block.body));
        for argument in block.body.attributes.iter().filter(|it| &*it.name != "depends_on") {
            let mut given = vec![own.clone()];
            if let Some(callee) = &call.module
                && !META_ARGUMENTS.contains(&&*argument.name)
            {
                given.push(Symbol::Variable(argument.name.clone()).of(&callee.folder));
            }
            self.rule(given, self.in_expression(&argument.value));
        }
    }

    /// Whatever it declares or mentions stays.
    fn json(&mut self, text: &str) {
        static WORDS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\w-]+").expect("a valid pattern"));
        let words: SortedSet<&str> = WORDS.find_iter(text).map(|word| word.as_str()).collect();
        let module = self.module;
        let is_named = |name: &&Name| words.contains(&***name);
        let mut symbols: Vec<Symbol> = Vec::new();
        symbols.extend(module.variables.keys().filter(is_named).cloned().map(Symbol::Variable));
        symbols.extend(module.locals.keys().filter(is_named).cloned().map(Symbol::Local));
        symbols.extend(module.outputs.keys().filter(is_named).cloned().map(Symbol::Output));
        let data =
            module.resources.keys().filter(|it| it.mode == Mode::Data && is_named(&&it.label));
        symbols.extend(data.map(|it| Symbol::Data(format!("{}.{}", it.kind, it.label))));
        let mut needs: Vec<_> = symbols.into_iter().map(|it| it.of(&module.folder)).collect();
        for call in module.calls.keys().filter(is_named) {
            needs.extend(self.outputs(call, &[]));
        }
        self.rule(Vec::new(), needs);
    }

    fn in_body(&self, body: &Body) -> Vec<Declaration> {
        let mut needs = self.awaited(body);
        values_read(body, &mut |root, steps| needs.extend(self.referred(root, steps)));
        needs
    }

    /// Waiting for an empty module does nothing, unless that waits for something itself.
    fn awaited(&self, body: &Body) -> Vec<Declaration> {
        let mut needs = Vec::new();
        let Some(list) = body.attribute("depends_on") else { return needs };
        list.value.references(&mut |root, steps, _| match Reference::parse(root, steps) {
            Some((Reference::Module(name), _)) => {
                if self.module.calls.get(&name).is_none_or(|call| !call.depends_on.is_empty()) {
                    needs.push(Symbol::Call(name).of(&self.module.folder));
                }
            }
            _ => needs.extend(self.referred(root, steps)),
        });
        needs
    }

    fn in_expression(&self, expression: &Expr) -> Vec<Declaration> {
        let mut needs = Vec::new();
        expression.references(&mut |root, steps, _| needs.extend(self.referred(root, steps)));
        needs
    }

    fn referred(&self, root: &str, steps: &[Step]) -> Vec<Declaration> {
        let symbol = match Reference::parse(root, steps) {
            Some((Reference::Variable(name), _)) => Symbol::Variable(name),
            Some((Reference::Local(name), _)) => Symbol::Local(name),
            Some((Reference::Resource(name), _)) if name.mode == Mode::Data => {
                Symbol::Data(format!("{}.{}", name.kind, name.label))
            }
            Some((Reference::Module(name), used)) => return self.outputs(&name, &steps[used..]),
            _ => return Vec::new(),
        };
        vec![symbol.of(&self.module.folder)]
    }

    /// A call, and the outputs of it that these steps may read.
    fn outputs(&self, name: &Name, steps: &[Step]) -> Vec<Declaration> {
        let mut needs = vec![Symbol::Call(name.clone()).of(&self.module.folder)];
        let Some(call) = self.module.calls.get(name) else { return needs };
        let Some(callee) = &call.module else { return needs };
        let step = match (steps.first().map(|it| &it.kind), &call.repetition) {
            (Some(StepKind::Splat(each)), Repetition::Single | Repetition::Count(_)) => {
                each.first()
            }
            (Some(StepKind::Splat(_)), _) => None,
            (_, Repetition::Single) => steps.first(),
            _ => steps.get(1),
        };
        let is_read = |output: &&Name| match step.map(|it| &it.kind) {
            Some(StepKind::Attribute(picked)) => picked == *output,
            _ => true,
        };
        let read = callee.outputs.keys().filter(is_read);
        needs.extend(read.map(|output| Symbol::Output(output.clone()).of(&callee.folder)));
        needs
    }
}
