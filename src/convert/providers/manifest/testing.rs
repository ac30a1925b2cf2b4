//! Evaluates Terraform text, and lowers the last of its manifests.

use crate::base::diagnostic::{Diagnostic, Fault, Sources};
use crate::base::files::{Files, Memory};
use crate::base::sorted::SortedMap;
use crate::convert::kubernetes::testing::value;
use crate::convert::kubernetes::{Catalog, Object};
use crate::convert::providers::{Context, Stop, kubectl, local_data, manifest, typed};
use crate::terraform::config::{self, Mode, Resource, ResourceName};
use crate::terraform::eval::{Evaluator, Machine, Outline, Provider, Query};
use crate::terraform::value::{External, Formula, Type, Value};

/// Live variables that each test may use. Only `secret` is sensitive.
fn variables() -> [(&'static str, Type); 7] {
    [
        ("text", Type::String),
        ("secret", Type::String),
        ("number", Type::Number),
        ("flag", Type::Bool),
        ("any", Type::Dynamic),
        ("labels", Type::map(Type::String)),
        ("numbers", Type::list(Type::Number)),
    ]
}

struct Adapters;

impl Provider for Adapters {
    fn resolves(&self, _: &ResourceName) -> bool {
        true
    }

    fn attributes(&self, query: &Query<'_>) -> Result<Value, Fault> {
        match &*query.name.kind {
            "kubernetes_manifest" => manifest::attributes(query),
            "kubectl_manifest" => Ok(kubectl::attributes(query)),
            kind if typed::supports(kind) => typed::attributes(query),
            kind if kubectl::resolves(kind) => kubectl::data(query),
            _ => local_data::data(query),
        }
    }

    fn is_secret_store(&self, _: &ResourceName) -> bool {
        false
    }

    fn is_secret(&self, _: &External, _: &str) -> bool {
        false
    }
}

/// Each resource with its arguments, or the message of the error in them, by name.
type Evaluated<'a> = Vec<(&'a Resource, Result<Value, String>)>;

fn evaluate<T>(
    source: &str,
    others: &[(&str, &str)],
    then: impl FnOnce(Evaluated<'_>, &dyn Files, &Sources) -> T,
) -> T {
    let declared = variables().map(|(name, _)| format!("variable {name:?} {{}}\n")).concat();
    let own = [("main.tf", source), ("variables.tf", &declared)];
    let files = Memory::new([&own, others].concat());
    let sources = Sources::default();
    let (root, errors) = config::load(&files, &sources);
    assert_eq!(errors, []);
    let values = SortedMap::from(variables().map(|(name, ty)| {
        let live = Value::unknown(ty, Formula::Variable(name.into()));
        (name.into(), Ok(live.sensitive_if(name == "secret")))
    }));
    let outline = Outline::new(&root, &|name| name.mode == Mode::Managed).unwrap();
    let evaluator =
        Evaluator::new(Machine::new(&files, &sources), &root, &values, Some(""), &Adapters);
    let blocks = evaluator.run(&outline, &|_| false).blocks;
    let evaluated = outline.blocks().zip(blocks).map(|((_, block), mut evaluated)| {
        let arguments = evaluated.instances.remove(0).arguments;
        (block.resource, arguments.map_err(|errors| errors.into_first().message))
    });
    then(evaluated.collect(), &files, &sources)
}

pub struct Lowered {
    pub result: Result<Object, Stop>,
    pub diagnostics: Vec<Diagnostic>,
    /// The line of each diagnostic.
    pub lines: Vec<usize>,
}

/// Lowers the resource labelled `it`, with the CRDs of the others and `apps` as the default
/// namespace.
pub fn lower(source: &str) -> Lowered {
    evaluate(source, &[], |mut resources, files, sources| {
        resources.sort_by_key(|(resource, _)| &*resource.name.label == "it");
        let mut catalog = Catalog::default();
        let mut last = None;
        for (resource, arguments) in resources {
            let arguments = arguments.unwrap();
            let diagnostics = Vec::new();
            let local_charts = &crate::convert::providers::release::LocalCharts::default();
            let mut context = Context {
                resource,
                arguments,
                files,
                local_charts,
                default_namespace: "apps",
                diagnostics,
            };
            let result = if &*resource.name.kind == "kubectl_manifest" {
                kubectl::read(&mut context)
                    .and_then(|it| kubectl::finish(&mut context, it, &catalog))
            } else if &*resource.name.kind != "kubernetes_manifest" {
                typed::lower(&mut context)
            } else {
                manifest::read(&mut context)
                    .and_then(|it| manifest::finish(&mut context, it, &catalog))
            };
            if let Ok(object) = &result {
                catalog.learn(object);
            }
            let diagnostics = context.diagnostics;
            let lines = diagnostics.iter().map(|it| sources.place(it.span.unwrap()).1).collect();
            last = Some(Lowered { result, diagnostics, lines });
        }
        last.unwrap()
    })
}

impl Lowered {
    pub fn at(&self, keys: &[&str]) -> &Value {
        self.result.as_ref().unwrap().body.at(keys).unwrap()
    }

    /// The part at `keys` is this YAML.
    #[track_caller]
    pub fn has(&self, keys: &[&str], expected: &str) -> &Self {
        let body = &self.result.as_ref().unwrap().body;
        assert_eq!(body.at(keys).unwrap_or(&Value::NULL).to_json(), value(expected).to_json());
        self
    }

    /// There is one diagnostic for each text, which is part of `severity code: message; hint`.
    #[track_caller]
    pub fn says(&self, expected: &[&str]) -> &Self {
        let show = |it: &Diagnostic| {
            let hint = it.hint.as_deref().unwrap_or_default();
            format!("{:?} {}: {}; {hint}", it.severity, it.code, it.message)
        };
        let said: Vec<_> = self.diagnostics.iter().map(show).collect();
        let agree = said.iter().zip(expected).all(|(said, expected)| said.contains(expected));
        assert!(agree && said.len() == expected.len(), "{said:#?}");
        let failed = matches!(self.result, Err(Stop::Failed));
        assert_eq!(failed, self.diagnostics.iter().any(Diagnostic::is_error));
        self
    }

    #[track_caller]
    pub fn is_kept(&self, cause: &str) {
        let is_kept = matches!(&self.result, Err(Stop::Kept(keep)) if keep.cause.contains(cause));
        assert!(is_kept, "{:?}", self.result);
    }

    /// The ignored fields, with `/` between their steps.
    pub fn ignored(&self) -> Vec<String> {
        use crate::terraform::value::PathStep::{Every, Index, Key};
        let step = |step: &_| match step {
            Key(key) => key.to_string(),
            Index(index) => format!("[{index}]"),
            Every => "[*]".to_owned(),
        };
        let patterns = self.result.as_ref().unwrap().ignored.iter();
        patterns.map(|it| it.0.iter().map(step).collect::<Vec<_>>().join("/")).collect()
    }
}

/// What `reference` gives on the one block in `source`, or the message of its error.
pub fn try_attribute(
    source: &str,
    files: &[(&str, &str)],
    reference: &str,
) -> Result<Value, String> {
    let words: Vec<_> = source.split_whitespace().take(3).map(|it| it.trim_matches('"')).collect();
    let source = format!("{source}\nresource probe it {{ it = {}.{reference} }}", words.join("."));
    evaluate(&source, files, |mut resources, _, _| {
        let arguments = resources.pop().unwrap().1?;
        Ok(arguments.part(&crate::terraform::value::Path::of(&["it"])).unwrap())
    })
}

pub fn attribute(source: &str, files: &[(&str, &str)], reference: &str) -> Value {
    try_attribute(source, files, reference).unwrap()
}

#[track_caller]
pub fn check_attribute(source: &str, files: &[(&str, &str)], reference: &str, yaml: &str) {
    assert_eq!(attribute(source, files, reference).to_json(), value(yaml).to_json());
}
