//! Walks an object and its schema together, as a provider does before it sends the object.

use std::convert::Infallible;
use std::rc::Rc;

use super::Sender;
use super::scalar::{self, Scalar};
use crate::base::diagnostic::{Code, Diagnostic, Severity, did_you_mean};
use crate::convert::kubernetes::Schema;
use crate::convert::kubernetes::schema::Record;
use crate::terraform::value::{Data, Formula, Mapping, Operation, Path, PathStep, Type, Value};

/// The object as it is sent, and what is wrong with it, each at its path.
pub(super) fn conform(body: &Value, schema: &Schema, sender: Sender) -> (Value, Findings) {
    let mut walk = Walk { sender, path: Path::default(), findings: Vec::new() };
    let sent = walk.value(body, schema, Setting::default()).unwrap_or_else(|| body.clone());
    (sent, walk.findings)
}

type Findings = Vec<(Path, Diagnostic)>;

struct Walk {
    sender: Sender,
    path: Path,
    findings: Findings,
}

/// What holds a value.
#[derive(Clone, Copy, Default)]
struct Setting {
    /// Below a list or a map, where `kubernetes_manifest` drops an unknown field without a word.
    in_collection: bool,
    /// On a branch that may never be taken, where a fault is only a warning.
    on_branch: bool,
    /// In a sensitive value, whose keys a message must not give.
    hidden: bool,
}

/// `None` stands for the value as it was, which is then shared and not rebuilt.
type Changed = Option<Value>;

impl Walk {
    fn value(&mut self, value: &Value, schema: &Schema, setting: Setting) -> Changed {
        self.part_of_whole(value, schema, setting, true)
    }

    /// A value that is not `whole` is one argument of a `merge`, and may lack required fields.
    fn part_of_whole(
        &mut self,
        value: &Value,
        schema: &Schema,
        setting: Setting,
        whole: bool,
    ) -> Changed {
        let setting = Setting { hidden: setting.hidden || value.is_sensitive(), ..setting };
        let changed = match (value.data(), value.formula(), schema) {
            (Data::Null(_), ..) | (_, Some(Formula::Fails(_)), _) | (.., Schema::Any) => None,
            (_, Some(Formula::Conditional(condition, then, otherwise)), _) => {
                let setting = Setting { on_branch: true, ..setting };
                let branches = [then.clone(), otherwise.clone()];
                let changed =
                    each(&branches, |_, it| self.part_of_whole(it, schema, setting, whole));
                let [then, otherwise] = <[Value; 2]>::try_from(changed?).ok()?;
                Some(Value::conditional(condition.clone(), then, otherwise))
            }
            (_, Some(Formula::Call(name, parts)), _) if joins(name, schema) => {
                let parts =
                    each(parts, |_, part| self.part_of_whole(part, schema, setting, false))?;
                let ty = if *name == Operation::Merge { Type::map } else { Type::list };
                Some(Value::call(name.clone(), ty(Type::Dynamic), parts))
            }
            (Data::Sequence(sequence), _, Schema::List(item)) => {
                each(&sequence.items, |at, it| self.element(at.into(), it, item, setting))
                    .map(Value::tuple)
            }
            (Data::Mapping(mapping), _, Schema::Map(_) | Schema::Record(_)) => {
                if let Some(record) = schema.as_record().filter(|_| whole) {
                    self.require(value, record, setting);
                }
                self.entries(mapping, schema, setting)
            }
            (Data::Unknown(_), _, Schema::List(_) | Schema::Map(_) | Schema::Record(_)) => {
                self.unknown_collection(value, schema, setting)
            }
            (.., Schema::List(_) | Schema::Map(_) | Schema::Record(_)) => {
                self.mismatch(value, schema, setting)
            }
            _ => self.scalar(value, schema, setting),
        };
        Some(changed?.sensitive_if(value.is_sensitive()))
    }

    fn element(
        &mut self,
        step: PathStep,
        it: &Value,
        schema: &Schema,
        setting: Setting,
    ) -> Changed {
        self.below(step, |walk| walk.value(it, schema, Setting { in_collection: true, ..setting }))
    }

    fn below<T>(&mut self, step: PathStep, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.0.push(step);
        let result = visit(self);
        self.path.0.pop();
        result
    }

    fn entries(&mut self, mapping: &Mapping, schema: &Schema, setting: Setting) -> Changed {
        let mut changed = None;
        for (key, entry) in &mapping.entries {
            if let Some(new) = self.entry(Some(key), entry, schema, setting) {
                changed.get_or_insert_with(|| mapping.entries.clone()).insert(key.clone(), new);
            }
        }
        // A null that was there already is in a `merge`, and may replace an earlier entry.
        let stays = |(key, entry): &(Rc<str>, Value)| {
            !entry.is_null() || mapping.entries.get(key).is_some_and(Value::is_null)
        };
        Some(Value::object(changed?.into_iter().filter(stays)))
    }

    /// Gives null for an entry that is dropped.
    fn entry(
        &mut self,
        key: Option<&Rc<str>>,
        entry: &Value,
        schema: &Schema,
        setting: Setting,
    ) -> Changed {
        let shown = || key.filter(|_| !setting.hidden).map_or("*".into(), PathStep::from);
        let record = match schema {
            Schema::Map(element) => return self.element(shown(), entry, element, setting),
            _ => schema.as_record()?,
        };
        let key = key?;
        if let Some(field) = record.field(key) {
            return self.below(key.into(), |walk| walk.value(entry, &field.schema, setting));
        }
        // The provider knows nothing of `x-kubernetes-preserve-unknown-fields` beside `properties`.
        let is_dropped = match self.sender {
            Sender::Manifest => setting.in_collection,
            Sender::Kubectl => !record.open,
        };
        if entry.is_null() || (record.open && !is_dropped) {
            return None;
        }
        self.below(shown(), |walk| walk.unknown_field(key, record, is_dropped, setting));
        is_dropped.then_some(Value::NULL)
    }

    fn unknown_field(&mut self, key: &str, record: &Record, is_dropped: bool, setting: Setting) {
        let suggestion = did_you_mean(key, record.fields().iter().map(|field| &*field.name));
        let holder = record.fields().iter().find(|field| {
            !setting.hidden && field.schema.as_record().is_some_and(|it| it.field(key).is_some())
        });
        let hint = holder.map_or_else(
            || "correct it, or remove it".to_owned(),
            |holder| format!("move it into `{}`", holder.name),
        );
        let (severity, problem) = if is_dropped {
            (Severity::Warning, "is not in the schema, so it is left out, as under Terraform")
        } else {
            (Severity::Error, "is not in the schema")
        };
        self.report(severity, &format!("{problem}{suggestion}"), hint, setting);
    }

    fn require(&mut self, value: &Value, record: &Record, setting: Setting) {
        for field in record.fields().iter().filter(|field| field.required) {
            let name = &*field.name;
            if value.get(name).is_none() {
                let hint =
                    "add it; if this only patches an object, leave it in Terraform with --keep";
                self.below(name.into(), |walk| {
                    walk.report(Severity::Error, "is required", hint.to_owned(), setting);
                });
            }
        }
    }

    fn unknown_collection(&mut self, value: &Value, schema: &Schema, setting: Setting) -> Changed {
        let ty = value.ty();
        let is_list = matches!(schema, Schema::List(_));
        let of_strings = match schema {
            Schema::List(item) if matches!(**item, Schema::String) => {
                Some(Type::list(Type::String))
            }
            Schema::Map(item) if matches!(**item, Schema::String) => Some(Type::map(Type::String)),
            _ => None,
        };
        if scalar::is_retyped(value) {
            return Some(Value::call(
                Operation::YamlDecode,
                Type::Dynamic,
                vec![as_written(value)],
            ));
        } else if ty == Type::Dynamic {
            return value.convert(&of_strings?).ok();
        } else if !if is_list { ty.is_sequence() } else { ty.is_mapping() } {
            return self.mismatch(value, schema, setting);
        }
        let mut any_changed = false;
        let mut or_same = |changed: Changed, same: &Value| {
            any_changed |= changed.is_some();
            Ok::<_, Infallible>(changed.unwrap_or_else(|| same.clone()))
        };
        let Ok(mapped) = match schema {
            Schema::List(item) => value.map_items(&mut |at, it| {
                or_same(self.element(at.unwrap_or(0).into(), it, item, setting), it)
            }),
            _ => value.map_values(&mut |key, it| or_same(self.entry(key, it, schema, setting), it)),
        };
        any_changed.then_some(mapped)
    }

    fn scalar(&mut self, value: &Value, schema: &Schema, setting: Setting) -> Changed {
        let sent = match scalar::conformed(value, schema, self.sender) {
            Scalar::Same => return None,
            Scalar::Mismatch => return self.mismatch(value, schema, setting),
            Scalar::Changed(sent) => sent,
        };
        if let (Some(number), Some(text)) = (value.as_number(), sent.as_str())
            && number.to_string() != text
        {
            let message =
                format!("the provider writes `{}` with ten significant digits", self.path);
            let warning = Diagnostic::warning(Code::ProviderQuirk, message)
                .hint("put it in quotes to send it as written");
            self.findings.push((self.path.clone(), warning));
        }
        Some(sent)
    }

    fn mismatch(&mut self, value: &Value, schema: &Schema, setting: Setting) -> Changed {
        let wanted = schema.describe();
        let ty = value.ty();
        let found = match (schema, &ty) {
            (Schema::Integer | Schema::IntOrString, Type::Number) => "a fraction",
            _ => ty.describe(),
        };
        let hint = match schema {
            Schema::String | Schema::IntOrString if ty.is_primitive() => "put it in quotes".into(),
            Schema::List(_) => "put it in brackets".into(),
            _ => format!("make it {wanted}"),
        };
        self.report(Severity::Error, &format!("must be {wanted}, not {found}"), hint, setting);
        None
    }

    fn report(&mut self, severity: Severity, problem: &str, hint: String, setting: Setting) {
        let severity = if setting.on_branch { Severity::Warning } else { severity };
        let finding = Diagnostic::error(Code::Schema, format!("`{}` {problem}", self.path));
        self.findings.push((self.path.clone(), Diagnostic { severity, ..finding.hint(hint) }));
    }
}

/// Whether the function joins values that each have this schema.
fn joins(function: &Operation, schema: &Schema) -> bool {
    matches!(
        (function, schema),
        (Operation::Merge, Schema::Map(_) | Schema::Record(_))
            | (Operation::Concat, Schema::List(_))
    )
}

/// The text of a plain scalar, free of the condition that it stays a scalar.
fn as_written(scalar: &Value) -> Value {
    Value::text(scalar.text_parts().iter().map(|part| match part.formula() {
        Some(Formula::InYaml(_, hole)) => hole.clone().sensitive_if(part.is_sensitive()),
        _ => part.clone(),
    }))
}

/// All the values, if any of them changes.
fn each(values: &[Value], mut change: impl FnMut(usize, &Value) -> Changed) -> Option<Vec<Value>> {
    let mut changed = None;
    for (at, value) in values.iter().enumerate() {
        if let Some(new) = change(at, value) {
            changed.get_or_insert_with(|| values.to_vec())[at] = new;
        }
    }
    changed
}
