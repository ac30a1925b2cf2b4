//! The JSON Schema of chart values.

use serde_json::{Map, Value as Json, json};

use super::input::Input;
use super::live_variable::{LARGEST_EXACT, LiveVariables, Place, Supply};
use super::schema_rule::{LARGEST_SMALL, SchemaRule};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{PathStep, Type, Value};

pub fn variable_schema(
    name: &Name,
    live_variables: &LiveVariables,
    demands: &[(Place, SchemaRule)],
) -> Map<String, Json> {
    let demands: Vec<_> = demands.iter().filter(|(place, _)| place.variable == *name).collect();
    let ty = live_variables.by_name.get(name).map_or(Type::Dynamic, |live| live.ty.clone());
    Describer { live_variables, demands }.schema(&Place::whole(name), &ty)
}

pub fn input_schema(input: &Input) -> Map<String, Json> {
    let place = Place::whole(&input.key);
    let demands: Vec<_> =
        input.demands.iter().map(|demand| (place.clone(), demand.clone())).collect();
    // What is inside a collection comes from Terraform as it is, nulls and all.
    let ty = Some(input.value.ty()).filter(Type::is_primitive).unwrap_or(Type::Dynamic);
    let describer =
        Describer { live_variables: &LiveVariables::default(), demands: demands.iter().collect() };
    let mut schema = describer.schema(&place, &ty);
    if input.value.ty().is_sequence() {
        schema.insert("type".into(), "array".into());
    } else if input.value.ty().is_mapping() {
        schema.insert("type".into(), "object".into());
    }
    schema
}

struct Describer<'a> {
    live_variables: &'a LiveVariables,
    demands: Vec<&'a (Place, SchemaRule)>,
}

impl Describer<'_> {
    fn at(&self, place: &Place) -> Vec<&SchemaRule> {
        self.demands.iter().filter(|(at, _)| at == place).map(|(_, demand)| demand).collect()
    }

    fn schema(&self, place: &Place, declared: &Type) -> Map<String, Json> {
        let demands = self.at(place);
        let demanded = demands
            .iter()
            .find_map(|demand| if let SchemaRule::Type(ty) = demand { Some(ty) } else { None });
        let mut schema = Map::new();
        let element = |ty: &Type| Json::Object(self.schema(&place.join(PathStep::Every), ty));
        let name = match demanded.unwrap_or(declared) {
            Type::Dynamic => None,
            Type::Bool => Some("boolean"),
            Type::String => Some("string"),
            Type::Number => {
                let is_small = demands.contains(&&SchemaRule::Small);
                let largest = if is_small { LARGEST_SMALL } else { LARGEST_EXACT };
                schema.extend([
                    ("minimum".into(), json!(-largest)),
                    ("maximum".into(), json!(largest)),
                ]);
                Some(if is_small || demands.contains(&&SchemaRule::Integer) {
                    "integer"
                } else {
                    "number"
                })
            }
            Type::List(inner) | Type::Set(inner) => {
                schema.insert("items".into(), element(inner));
                Some("array")
            }
            Type::Tuple(types) => {
                let items: Vec<Json> = types.iter().map(element).collect();
                schema.extend(
                    ["minItems", "maxItems"].map(|bound| (bound.into(), json!(items.len()))),
                );
                schema.extend((!items.is_empty()).then(|| ("items".into(), items.into())));
                Some("array")
            }
            Type::Map(inner) => {
                schema.insert("additionalProperties".into(), element(inner));
                let keys = place.keys();
                if !self.at(&keys).is_empty() {
                    schema.insert("propertyNames".into(), self.schema(&keys, &Type::String).into());
                }
                Some("object")
            }
            Type::Object(types) => {
                let at = |name: &Name| place.join(PathStep::Key(name.clone()));
                let properties = types
                    .iter()
                    .map(|(name, ty)| (name.to_string(), self.schema(&at(name), ty).into()));
                schema.insert("properties".into(), Json::Object(properties.collect()));
                let needed = |name: &&Name| {
                    !self.live_variables.is_nullable(&at(name))
                        && self.live_variables.stand_in(&at(name)).is_none()
                };
                for name in types.keys().filter(needed) {
                    append(&mut schema, "required", json!(&**name));
                }
                schema.insert("additionalProperties".into(), false.into());
                Some("object")
            }
        };
        for demand in demands {
            enforce(demand, &mut schema);
        }
        self.refuse_exponents(place, name, &mut schema);
        if declared.element() == Type::Dynamic && self.live_variables.unifies_elements(place) {
            self.refuse_mixed_elements(place, declared, &mut schema);
        }
        self.add_validations(place, &mut schema);
        if let Some(default) = self.live_variables.stand_in(place).and_then(Value::to_json) {
            schema.insert("default".into(), default);
        }
        let nullable = self.live_variables.is_nullable(place);
        match name {
            Some(name) => schema.shift_insert(
                0,
                "type".into(),
                if nullable { json!([name, "null"]) } else { json!(name) },
            ),
            None if nullable => None,
            None => schema.insert("not".into(), json!({ "type": "null" })),
        };
        schema
    }

    fn refuse_exponents(
        &self,
        place: &Place,
        type_name: Option<&str>,
        schema: &mut Map<String, Json>,
    ) {
        let covers = |(at, rule): &&(Place, SchemaRule)| {
            *rule == SchemaRule::NoExponent && place.path.0.starts_with(&at.path.0)
        };
        if matches!(type_name, Some("number") | None) && self.demands.iter().any(covers) {
            let tiny = json!({ "type": "number", "exclusiveMinimum": -1e-6, "exclusiveMaximum": 1e-6, "not": { "const": 0 } });
            append(schema, "allOf", json!({ "not": tiny }));
        }
    }

    /// Terraform would convert them, and Helm would not. What Terraform passes is converted already.
    fn refuse_mixed_elements(&self, place: &Place, ty: &Type, schema: &mut Map<String, Json>) {
        let (each, most) = if ty.is_mapping() {
            ("additionalProperties", "maxProperties")
        } else {
            ("items", "maxItems")
        };
        let mut choices: Vec<Json> = ["string", "number", "boolean"]
            .iter()
            .map(|name| json!({ each: { "type": name } }))
            .collect();
        let has_elements =
            self.live_variables.samples(place).iter().any(|it| !it.parts().is_empty());
        if has_elements || !self.is_written(place) {
            choices.push(json!({ each: { "type": ["object", "array"] } }));
        } else {
            choices.push(json!({ most: 1 }));
        }
        schema.insert("anyOf".into(), choices.into());
    }

    fn is_written(&self, place: &Place) -> bool {
        self.live_variables
            .by_name
            .get(&place.variable)
            .is_some_and(|it| it.supply == Supply::Written)
    }

    fn add_validations(&self, place: &Place, schema: &mut Map<String, Json>) {
        let Some(live) = self.live_variables.by_name.get(&place.variable) else { return };
        let mut stated = Vec::new();
        for (_, rule) in live.declared.validations.iter().filter(|(path, _)| *path == place.path) {
            let Some((keyword, mut limit)) = rule.keyword() else { continue };
            // `diff` makes up a stand-in for a required value, which could not follow a pattern.
            if keyword == "pattern" && !self.is_written(place) {
                continue;
            }
            if let Json::Array(choices) = &mut limit
                && self.live_variables.is_nullable(place)
            {
                choices.push(Json::Null);
            }
            if stated.contains(&keyword) || (keyword == "pattern" && schema.contains_key(keyword)) {
                append(schema, "allOf", json!({ keyword: limit }));
            } else {
                schema.insert(keyword.into(), limit);
                stated.push(keyword);
            }
        }
    }
}

fn enforce(demand: &SchemaRule, schema: &mut Map<String, Json>) {
    let mut pattern = |pattern: &str| {
        if schema.get("pattern").is_some_and(|other| other != pattern) {
            append(schema, "allOf", json!({ "pattern": pattern }));
        } else {
            schema.insert("pattern".into(), pattern.into());
        }
    };
    match demand {
        SchemaRule::Text(rule) => {
            let (required, forbidden) = rule.patterns();
            pattern(required);
            if let Some(forbidden) = forbidden {
                append(
                    schema,
                    "allOf",
                    json!({ "not": { "type": "string", "pattern": forbidden } }),
                );
            }
        }
        SchemaRule::OneOf(choices) => {
            append(
                schema,
                "allOf",
                json!({ "enum": choices.iter().map(|choice| &**choice).collect::<Vec<_>>() }),
            );
        }
        SchemaRule::HasKey(key) => append(schema, "required", json!(&**key)),
        SchemaRule::Type(_) | SchemaRule::Integer | SchemaRule::Small | SchemaRule::NoExponent => {}
    }
}

fn append(schema: &mut Map<String, Json>, keyword: &str, item: Json) {
    if let Json::Array(items) = schema.entry(keyword).or_insert_with(|| json!([]))
        && !items.contains(&item)
    {
        items.push(item);
    }
}
