//! The top-level blocks of one folder, with its override files applied.

use std::rc::Rc;

use super::{Backend, invalid, json, overrides};
use crate::base::diagnostic::{Diagnostic, Exposure, Fault, Sources, Span, did_you_mean};
use crate::base::files::{EntryKind, Files, is_terraform, path, read_text};
use crate::base::sorted::{Arrange, SortedMap};
use crate::terraform::syntax::ast::{Attribute, Block, Body, Name};
use crate::terraform::syntax::{self, is_name};

/// Each kind of top-level block, with the number of its labels.
pub(super) const TOP_LEVEL: &[(&str, usize)] = &[
    ("action", 2),
    ("check", 1),
    ("data", 2),
    ("ephemeral", 2),
    ("import", 0),
    ("language", 0),
    ("locals", 0),
    ("module", 1),
    ("moved", 0),
    ("output", 1),
    ("provider", 1),
    ("removed", 0),
    ("resource", 2),
    ("terraform", 0),
    ("variable", 1),
];

#[derive(Default)]
pub(super) struct Declarations {
    /// By kind and labels, and a provider's alias.
    pub blocks: SortedMap<Vec<Name>, Block>,
    pub locals: SortedMap<Name, Attribute>,
    pub backend: Option<Backend>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Primary,
    Override,
}

impl Declarations {
    pub fn read(files: &dyn Files, sources: &Sources, folder: &str) -> Result<Self, Fault> {
        let mut all = Self::default();
        for (role, name) in terraform_files(&files.list(folder)?) {
            let path = path::join(folder, name);
            match read_text(files, &path) {
                Ok(text) => {
                    let body = all.parse(sources, &files.stored_at(&path), &text);
                    all.add_file(sources, body, role);
                }
                Err(fault) => all.errors.push(Diagnostic::error(fault.code, fault.message)),
            }
        }
        Ok(all)
    }

    fn parse(&mut self, sources: &Sources, path: &str, text: &Rc<str>) -> Body {
        let file = sources.add(path, Rc::clone(text), Exposure::Quotable);
        let parse = if json::is_json(path) { json::parse_body } else { syntax::parse_body };
        let (body, errors) = parse(file, text);
        self.errors.extend(errors);
        body
    }

    fn add_file(&mut self, sources: &Sources, body: Body, role: Role) {
        for Attribute { name, span, .. } in body.attributes {
            let message = format!("the argument `{name}` stands outside any block");
            let hint = "values of variables go in a `.tfvars` file; named values in `locals { }`";
            self.errors.push(invalid(span, message).hint(hint));
        }
        for block in body.blocks {
            if let Err(error) = check_header(&block) {
                self.errors.push(error);
                continue;
            }
            match &*block.kind {
                "locals" => self.add_locals(sources, block.body, role),
                "terraform" => self.add_backend(block.body),
                // None of these has any bearing on the objects that the configuration describes.
                "action" | "check" | "import" | "language" | "moved" | "removed" => {}
                _ => self.add_block(sources, block, role),
            }
        }
    }

    /// Override files come last, and theirs takes the place of any other.
    fn add_backend(&mut self, settings: Body) {
        for Block { kind, labels, body, .. } in settings.blocks {
            if matches!(&*kind, "backend" | "cloud") {
                let kind = labels.first().cloned().unwrap_or(kind);
                self.backend = Some(Backend { kind, body });
            }
        }
    }

    fn add_locals(&mut self, sources: &Sources, body: Body, role: Role) {
        self.errors.extend(body.blocks.iter().map(|block| {
            invalid(block.header, "`locals` holds no blocks")
                .hint(format!("write `{} = {{`, with an `=`", block.kind))
        }));
        for local in body.attributes {
            let name = local.name.clone();
            let span = local.span;
            let what = || format!("local.{name}");
            match (self.locals.insert(name.clone(), local), role) {
                (Some(first), Role::Primary) => {
                    self.errors.push(declared_twice(sources, &what(), first.span, span));
                }
                (None, Role::Override) => self.errors.push(overrides_nothing(&what(), span)),
                _ => {}
            }
        }
    }

    fn add_block(&mut self, sources: &Sources, block: Block, role: Role) {
        let is_provider = &*block.kind == "provider";
        let alias = if is_provider { block.body.attribute("alias") } else { None };
        let alias = alias.and_then(|alias| alias.value.as_text());
        // An override file may configure a provider that had no block.
        let may_be_new = role == Role::Primary || (is_provider && alias.is_none());
        let key: Vec<_> =
            [&block.kind].into_iter().chain(&block.labels).chain(alias).cloned().collect();
        match self.blocks.get_mut(&key) {
            None if may_be_new => drop(self.blocks.insert(key, block)),
            None => self.errors.push(overrides_nothing(&address(&key), block.header)),
            Some(base) if role == Role::Override => overrides::apply(&mut base.body, block.body),
            Some(first) => {
                let what = address(&key);
                self.errors.push(declared_twice(sources, &what, first.header, block.header));
            }
        }
    }
}

/// The files to read, in order. `a.tofu` takes the place of `a.tf`, as in OpenTofu.
fn terraform_files(entries: &[(String, EntryKind)]) -> Vec<(Role, &str)> {
    let mut chosen = Vec::new();
    for (name, kind) in entries {
        if *kind != EntryKind::File || !is_terraform(name) {
            continue;
        }
        let native = name.strip_suffix(".json").unwrap_or(name);
        let stem = native.rsplit_once('.').map_or(native, |(stem, _)| stem);
        let tofu = format!("{stem}.tofu{}", &name[native.len()..]);
        if *name == tofu || entries.binary_search_by(|(other, _)| other.cmp(&tofu)).is_err() {
            let overrides = stem == "override" || stem.ends_with("_override");
            chosen.push((if overrides { Role::Override } else { Role::Primary }, name.as_str()));
        }
    }
    chosen.arrange();
    chosen
}

fn check_header(block: &Block) -> Result<(), Diagnostic> {
    let Block { kind, labels, header, .. } = block;
    let Some((_, count)) = TOP_LEVEL.iter().find(|(known, _)| *known == &**kind) else {
        let guess = did_you_mean(kind, TOP_LEVEL.iter().map(|(known, _)| *known));
        return Err(invalid(*header, format!("Terraform has no `{kind}` block{guess}")));
    };
    if labels.len() != *count {
        let (takes, form) =
            [("no label", ""), ("one label", " \"NAME\""), ("two labels", " \"TYPE\" \"NAME\"")]
                [*count];
        return Err(invalid(*header, format!("a `{kind}` block takes {takes}"))
            .hint(format!("write `{kind}{form} {{`")));
    }
    match labels.iter().find(|label| !is_name(label)) {
        Some(label) => {
            Err(invalid(*header, format!("`{}` is not a valid name", label.escape_debug()))
                .hint("start with a letter or `_`, and go on with letters, digits, `_` and `-`"))
        }
        None => Ok(()),
    }
}

fn address(key: &[Name]) -> String {
    match key {
        [kind, labels @ ..] if &**kind == "resource" => labels.join("."),
        [kind, name] if &**kind == "variable" => format!("var.{name}"),
        _ => key.join("."),
    }
}

fn declared_twice(sources: &Sources, what: &str, first: Span, second: Span) -> Diagnostic {
    let (file, line) = sources.place(first);
    invalid(second, format!("`{what}` is declared twice"))
        .hint(format!("rename or remove this one, or the one at {file}:{line}"))
}

fn overrides_nothing(what: &str, span: Span) -> Diagnostic {
    invalid(span, format!("there is no `{what}` to override"))
        .hint("an override file can only change what another file declares")
}
