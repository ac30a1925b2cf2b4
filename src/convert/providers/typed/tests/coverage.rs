//! Walks the provider's whole schema.

use crate::base::sorted::SortedSet;
use crate::convert::providers::patch::is_patch;

use crate::convert::kubernetes::Schema;
use crate::convert::providers::typed::binding::{Argument, Block, Fate};
use crate::convert::providers::typed::provider::{self, Form};
use crate::convert::providers::typed::{rules, supports, types};
use crate::terraform::value::Type;

fn walk(block: &Block, path: &str, visit: &mut impl FnMut(&str, &Block, &Argument)) {
    for argument in block.arguments() {
        let path = format!("{path}.{}", argument.key);
        visit(&path, block, argument);
        if let Some(inner) = &argument.block {
            walk(inner, &path, visit);
        }
    }
}

fn for_every_argument(mut visit: impl FnMut(&str, &Block, &Argument)) {
    let moving = |name: &&str| supports(name) && types::always_kept(name).is_none();
    for name in provider::resource_types().filter(moving) {
        walk(&Block::root(name, types::find(name).unwrap()).unwrap(), name, &mut visit);
    }
}

fn suits(declared: &Type, schema: &Schema) -> bool {
    match (declared, schema) {
        (Type::List(item) | Type::Set(item), Schema::List(element))
        | (Type::Map(item), Schema::Map(element)) => suits(item, element),
        (Type::Bool, Schema::Bool)
        | (Type::Number | Type::String, Schema::Integer)
        | (Type::String, Schema::String | Schema::Bytes | Schema::Quantity | Schema::IntOrString) => {
            true
        }
        _ => false,
    }
}

#[test]
fn every_argument_has_a_field_of_its_shape_or_a_rule() {
    let mut count = 0;
    let mut unmapped = Vec::new();
    for_every_argument(|path, _, argument| {
        let mapped = match (&argument.fate, &argument.declared.form) {
            (Fate::Unmapped, _) => false,
            (Fate::Field(field), Form::Value(ty)) => suits(ty, &field.schema),
            (Fate::Field(_), Form::Nested(..)) => {
                argument.block.as_ref().is_some_and(|block| block.owners.last() != Some(&""))
            }
            _ => true,
        };
        count += 1;
        unmapped.extend((!mapped).then(|| path.to_owned()));
    });
    assert_eq!(unmapped, [""; 0]);
    assert!(count > 11_000, "only {count} arguments were visited");
}

#[test]
fn every_alternative_of_every_rule_applies_somewhere() {
    let mut places = SortedSet::new();
    for_every_argument(|_, block, argument| {
        places.insert((argument.declared.name, block.owners.clone()));
    });
    for (place, _) in rules::RULES {
        let (types, arguments) = place.rsplit_once('.').unwrap();
        let narrowed = (types.split('|').map(|ty| format!("{ty}.{arguments}")))
            .chain(arguments.split('|').map(|argument| format!("{types}.{argument}")));
        for place in narrowed {
            let used = places.iter().any(|(name, owners)| rules::applies(&place, owners, name));
            assert!(used, "{place}");
        }
    }
}

#[test]
fn every_resource_type_is_converted_or_knowingly_kept() {
    let others = provider::resource_types()
        .filter(|name| !supports(name) && types::always_kept(name).is_none() && !is_patch(name));
    assert_eq!(others.collect::<Vec<_>>(), ["kubernetes_manifest"]);
    for name in types::TYPES.iter().flat_map(|ty| ty.names) {
        assert!(provider::root_block(&format!("kubernetes_{name}")).is_some(), "{name}");
    }
}
