//! Marks what a resource treats as secret, and takes every secret's value out of it.
//!
//! What is left in a secret's place is an unknown: that attribute of the resource. No later phase
//! can then leak it, and Terraform can still pass it to the chart.

use std::convert::Infallible;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::{Object, SECRET_FIELDS};
use crate::convert::providers::{Family, Keep, Stop};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Formula, MappingKind, Operation, Type, Value};

const TYPED_SECRET_ARGUMENTS: [&str; 4] = ["data", "binary_data", "data_wo", "binary_data_wo"];

pub fn is_typed_secret(kind: &str) -> bool {
    matches!(kind, "kubernetes_secret" | "kubernetes_secret_v1")
}

/// The arguments of a typed resource or a release, with its secret ones marked.
pub fn marked(kind: &str, arguments: &Value) -> Value {
    if is_typed_secret(kind) {
        return changing(arguments, &TYPED_SECRET_ARGUMENTS, values_marked);
    }
    changing(arguments, &["set_sensitive", "set_wo"], |settings| {
        let mut mark = |key: Option<&Name>, part: &Value| {
            Ok(part.clone().sensitive_if(key.is_none_or(|key| &**key == "value")))
        };
        let Ok(marked) = match settings.as_mapping() {
            Some(_) => settings.map_values::<Infallible>(&mut mark),
            None => settings.map_items(&mut |_, setting| setting.map_values(&mut mark)),
        };
        whole_unless_marked(marked)
    })
}

fn changing(object: &Value, keys: &[&str], change: impl Fn(&Value) -> Value) -> Value {
    keys.iter().fold(object.clone(), |object, key| {
        object.get(key).and_then(|old| object.with(&[key], Some(change(old)))).unwrap_or(object)
    })
}

/// The keys of a Secret are no secret.
fn values_marked(data: &Value) -> Value {
    let Ok(marked) = data
        .map_values::<Infallible>(&mut |_, value| Ok(value.clone().sensitive_if(!value.is_null())));
    whole_unless_marked(marked)
}

fn whole_unless_marked(value: Value) -> Value {
    let has_untyped_part = |value: &Value| {
        value.as_unknown().is_some() && !value.holds_secret() && !value.is_failure()
    };
    let missed = has_untyped_part(&value)
        || matches!(value.formula(), Some(Formula::Call(..)))
            && value.parts().into_iter().any(has_untyped_part);
    value.sensitive_if(missed)
}

/// Each secret, by the unknown that stands in for it.
pub type Concealed = IndexMap<Value, Value, FxBuildHasher>;

pub struct Concealer<'a> {
    /// The instance as `terraform apply` knows it.
    external: &'a Value,
    /// The variables that went with a secret, and that Terraform must therefore compute with.
    pub swallowed: SortedSet<Name>,
    pub concealed: Concealed,
}

impl<'a> Concealer<'a> {
    pub fn new(external: &'a Value) -> Self {
        Self { external, swallowed: SortedSet::new(), concealed: Concealed::default() }
    }

    pub fn arguments(&mut self, kind: &str, arguments: &Value) -> Value {
        self.concealed(&marked(kind, arguments), self.external)
    }

    pub fn object(&mut self, mut object: Object, family: Family) -> Result<Object, Stop> {
        if object.is_secret() {
            object.body = changing(&object.body, &SECRET_FIELDS, values_marked);
        }
        if !object.body.holds_secret() {
            return Ok(object);
        }
        let identity = [
            &["apiVersion"][..],
            &["kind"],
            &["metadata"],
            &["metadata", "name"],
            &["metadata", "namespace"],
        ];
        // A name that is a secret variable is only a hole, and shows nothing.
        let is_marked = |keys: &&[&str]| {
            object.body.at(keys).is_some_and(|it| it.is_sensitive() && it.holds_known_secret())
        };
        if object.body.is_sensitive() || identity.iter().any(is_marked) {
            return Err(Stop::Kept(
                Keep::new(
                    "all of its manifest is sensitive, its name included",
                    "mark only the secret parts as sensitive",
                )
                .for_secret(),
            ));
        }
        let source = match family {
            Family::Kubectl => Value::call(
                Operation::YamlDecode,
                Type::Dynamic,
                vec![self.external.unknown_part(&"yaml_body".into())],
            ),
            _ => self.external.unknown_part(&"manifest".into()),
        };
        object.body = self.concealed(&object.body, &source);
        Ok(object)
    }

    /// `source` is how Terraform reads this value from the resource.
    fn concealed(&mut self, value: &Value, source: &Value) -> Value {
        match value.data() {
            _ if !value.holds_known_secret() => value.clone(),
            Data::Mapping(mapping) if !value.is_sensitive() => {
                let entries = mapping.entries.iter().map(|(key, item)| {
                    (key.clone(), self.concealed(item, &source.unknown_part(&key.into())))
                });
                Value::mapping(MappingKind::Object, entries.collect())
            }
            Data::Sequence(sequence) if !value.is_sensitive() => {
                let items = sequence.items.iter().enumerate();
                Value::tuple(
                    items
                        .map(|(at, item)| self.concealed(item, &source.unknown_part(&at.into())))
                        .collect::<Vec<_>>(),
                )
            }
            _ => {
                self.swallowed.extend(value.reach().variables);
                let typed = Some(value.ty())
                    .filter(Type::is_primitive)
                    .and_then(|ty| source.convert(&ty).ok());
                let stand_in = typed.unwrap_or_else(|| source.clone());
                self.concealed.insert(stand_in.clone(), value.clone());
                stand_in.sensitive_if(true)
            }
        }
    }
}
