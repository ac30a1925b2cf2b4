//! Where a provider connects, as far as that can be told offline.

use crate::base::diagnostic::Sources;
use crate::base::files::path;
use crate::base::sorted::SortedMap;
use crate::terraform::config::Mode;
use crate::terraform::eval::{Evaluator, Outline, SiteId, substitute};
use crate::terraform::syntax::ast::{Body, Expr, ExprKind};
use crate::terraform::value::{External, Formula, Referent, Value};

const HOST: &str = "host";
const ARGUMENTS: [&str; 5] =
    [HOST, "config_path", "config_paths", "config_context", "config_context_cluster"];
/// Not an argument: the name by which the host's data source or `exec` asks for the cluster.
const CLUSTER_NAME: &str = "cluster_name";

#[derive(Default)]
pub struct Connection {
    /// The arguments as they are written, and the module in which that text has its meaning.
    written: Option<(SiteId, Vec<String>)>,
    /// What they come to in each environment. Empty for one in which they have an error.
    evaluated: Vec<Arguments>,
}

type Arguments = SortedMap<&'static str, Value>;

pub struct Reader<'r, 'a, 'e> {
    /// Of the data sources.
    pub outline: &'r Outline<'a>,
    pub sources: &'r Sources,
    /// The folder that Terraform runs in.
    pub root: &'r str,
    pub evaluators: &'r [Evaluator<'e>],
}

impl Reader<'_, '_, '_> {
    /// `body` is that of a `provider` block.
    pub fn read(&self, site: SiteId, body: &Body) -> Connection {
        let body = body.blocks_of("kubernetes").next().map_or(body, |block| &block.body);
        let mut entries: SortedMap<&str, &Expr> =
            body.attributes.iter().map(|it| (&*it.name, &it.value)).collect();
        if let Some(ExprKind::Object(inner)) = entries.get("kubernetes").map(|it| &it.bare().kind) {
            entries = inner.iter().filter_map(|(key, it)| Some((&**key.as_text()?, it))).collect();
        }
        let exec_arguments = body.blocks_of("exec").find_map(|block| block.body.attribute("args"));
        entries.extend(exec_arguments.map(|it| ("args", &it.value)));
        let names = ARGUMENTS.iter().chain(&["kubernetes"]);
        let written = names.filter_map(|name| Some((name, entries.get(name)?)));
        let written: Vec<String> =
            written.map(|(name, it)| format!("{name}={}", self.sources.text(it.span))).collect();
        let evaluated = self.evaluators.iter().map(|it| self.evaluate(it, site, &entries));
        Connection {
            written: (!written.is_empty()).then_some((site, written)),
            evaluated: evaluated.map(Option::unwrap_or_default).collect(),
        }
    }

    fn evaluate(
        &self,
        evaluator: &Evaluator<'_>,
        site: SiteId,
        entries: &SortedMap<&str, &Expr>,
    ) -> Option<Arguments> {
        // A module that configures a provider cannot repeat.
        let value_of = |expression: &Expr| {
            let values = evaluator.in_each_instance(&self.outline.site(site).path, expression);
            Some(values.ok()?.pop()?.1)
        };
        let whole = match entries.get("kubernetes") {
            Some(expression) => value_of(expression)?,
            None => Value::NULL,
        };
        let mut arguments = Arguments::new();
        for name in ARGUMENTS {
            let value = match entries.get(name) {
                Some(expression) => value_of(expression)?,
                None => whole.get(name).cloned().unwrap_or(Value::NULL),
            };
            if !value.is_null() && value.as_str() != Some("") {
                arguments.insert(name, normalized(name, value, self.root));
            }
        }
        let exec_arguments = match entries.get("args") {
            Some(expression) => value_of(expression),
            None => entries.get("exec").and_then(|it| value_of(it)?.get("args").cloned()),
        };
        let name = arguments.get(HOST).and_then(|host| name_in_data_source(evaluator, host));
        let name = name.or_else(|| name_in_command(&exec_arguments?));
        arguments.extend(name.map(|name| (CLUSTER_NAME, name)));
        for value in arguments.values_mut() {
            *value = substitute(value, &|unknown| self.by_query(evaluator, unknown)).ok()?;
        }
        Some(arguments)
    }

    /// A data source as what it asks for, so that two in different modules compare equal.
    fn by_query(&self, evaluator: &Evaluator<'_>, unknown: &Value) -> Option<Value> {
        let Formula::External(external) = unknown.formula()? else { return None };
        let name = external.referent.as_resource()?;
        let mut site = SiteId::ROOT;
        for step in external.module.iter() {
            site = *self.outline.site(site).children.get(&step.call)?;
        }
        let (site, provider) = self.outline.provider(self.outline.find(site, name)?);
        let query = Value::tuple(evaluator.arguments_of(external)?);
        if query.holds_known_secret() {
            return None;
        }
        let prefix = self.outline.site(site).prefix();
        let text = format!("{prefix}{provider}: {}{query}", name.kind);
        Some(External::in_root(Referent::Expression(text.into())).into_value(unknown.ty()))
    }
}

fn normalized(name: &str, value: Value, root: &str) -> Value {
    let plain = match (name, value.as_str()) {
        (HOST, Some(host)) => {
            let host = host.trim_start_matches("https://").trim_end_matches('/');
            host.trim_end_matches(":443").to_owned()
        }
        ("config_path", Some(file)) if file.starts_with(root) => path::relative(root, file),
        ("config_path", Some(file)) => path::normalize(file),
        _ => return value,
    };
    Value::from(plain).sensitive_if(value.is_sensitive())
}

fn name_in_data_source(evaluator: &Evaluator<'_>, host: &Value) -> Option<Value> {
    let [external] = &host.reach().externals[..] else { return None };
    let source = external.referent.as_resource()?;
    if source.mode != Mode::Data || !source.kind.ends_with("_cluster") {
        return None;
    }
    let [arguments] = &evaluator.arguments_of(external)?[..] else { return None };
    arguments.get("name").cloned()
}

fn name_in_command(words: &Value) -> Option<Value> {
    let mut words = words.as_items()?.iter();
    words.find(|word| word.as_str() == Some("--cluster-name"))?;
    words.next().cloned()
}

impl Connection {
    /// Whether both certainly reach one cluster.
    pub fn is_same(&self, other: &Self) -> bool {
        if self.written.is_some() && self.written == other.written {
            return true;
        }
        let is_same = |(own, other): (&Arguments, &Arguments)| match own.get(HOST) {
            Some(host) => other.get(HOST) == Some(host) && !differ(own, other),
            None => ARGUMENTS.iter().any(|name| own.contains_key(name)) && own == other,
        };
        let mut pairs = self.evaluated.iter().zip(&other.evaluated).peekable();
        pairs.peek().is_some() && pairs.all(is_same)
    }

    /// Whether they plainly reach two. Often neither this nor [`Self::is_same`] can be told.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.evaluated.iter().zip(&other.evaluated).any(|(own, other)| differ(own, other))
    }

    /// The arguments that are known and are no secret, with each environment's value.
    pub fn clues(&self) -> impl Iterator<Item = (String, String)> {
        ARGUMENTS.into_iter().chain([CLUSTER_NAME]).filter_map(|name| {
            let values = self.evaluated.iter().map(|arguments| {
                arguments.get(name).filter(|value| !value.holds_secret())?.as_str()
            });
            let mut values = values.collect::<Option<Vec<_>>>()?;
            values.dedup();
            (!values.is_empty()).then(|| (name.to_owned(), values.join(", ")))
        })
    }
}

fn differ(own: &Arguments, other: &Arguments) -> bool {
    if own.get(HOST).is_some_and(|host| host.is_wholly_known() && other.get(HOST) == Some(host)) {
        return false;
    }
    own.iter().any(|(name, own)| other.get(name).is_some_and(|other| are_distinct(own, other)))
}

/// A cluster's resource and a data source may well be one cluster. Two such resources are not.
fn are_distinct(own: &Value, other: &Value) -> bool {
    if own == other {
        return false;
    }
    if let (Some(Formula::Variable(_)), Some(Formula::Variable(_))) =
        (own.formula(), other.formula())
    {
        return true;
    }
    match (&own.reach().externals[..], &other.reach().externals[..]) {
        ([own], [other]) if own != other => match (&own.referent, &other.referent) {
            (Referent::Resource(own), Referent::Resource(other)) => {
                own.mode == Mode::Managed && other.mode == Mode::Managed && own.kind == other.kind
            }
            (Referent::Module(_), Referent::Module(_)) => true,
            _ => false,
        },
        _ => own.is_wholly_known() && other.is_wholly_known(),
    }
}
