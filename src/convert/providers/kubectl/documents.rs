//! `kubectl_file_documents`, `kubectl_path_documents` and `kubectl_filename_list`.

use super::glob;
use crate::base::diagnostic::{Code, Fault};
use crate::base::files;
use crate::convert::providers::local_data::{
    after_apply, attributes_with, string_argument, string_variables,
};
use crate::convert::providers::manifest::intake;
use crate::terraform::eval::Query;
use crate::terraform::value::{Entries, MappingKind, Operation, Path, Type, Value};
use crate::terraform::yaml;

pub fn resolves(kind: &str) -> bool {
    matches!(kind, "kubectl_file_documents" | "kubectl_path_documents" | "kubectl_filename_list")
}

/// What a reference to one of the data sources gives.
pub fn data(query: &Query<'_>) -> Result<Value, Fault> {
    if &*query.name.kind == "kubectl_file_documents" {
        return documents(query, &[string_argument(query, "content")?]);
    }
    let pattern = string_argument(query, "pattern")?;
    let Some(known) = pattern.as_str() else { return Ok(after_apply(query, &pattern)) };
    let paths = glob::matches(query.files, known)?;
    let result = if &*query.name.kind == "kubectl_filename_list" {
        let names = paths.iter().map(|path| files::path::file_name(path).into());
        let matches = Value::list(Type::String, paths.iter().map(|path| path.as_str().into()));
        attributes_with(
            query,
            [("basenames", Value::list(Type::String, names)), ("matches", matches)],
        )
    } else {
        path_documents(query, &paths)?
    };
    Ok(result.sensitive_if(pattern.is_sensitive()))
}

fn path_documents(query: &Query<'_>, paths: &[String]) -> Result<Value, Fault> {
    let disabled = intake::optional(query.arguments, "disable_template").unwrap_or(false.into());
    let disabled = disabled.convert(&Type::Bool)?;
    let plain = string_variables(query, "vars")?;
    let secret = string_variables(query, "sensitive_vars")?.sensitive_if(true);
    let (Some(is_disabled), Some(_), Some(_)) =
        (disabled.as_bool(), plain.as_mapping(), secret.as_mapping())
    else {
        let undecided =
            [disabled, plain, secret].into_iter().filter(|it| it.as_unknown().is_some());
        let holds_secret = query.arguments.get("sensitive_vars").is_some();
        return Ok(after_apply(query, &Value::tuple(undecided)).sensitive_if(holds_secret));
    };
    let variables = Value::object([&plain, &secret].into_iter().flat_map(|map| {
        let entries = map.as_mapping().into_iter().flat_map(|all| &all.entries);
        entries.map(|(name, value)| (name.clone(), value.clone().sensitive_if(map.is_sensitive())))
    }));
    let text = |path: &String| {
        let text = files::read_text(query.files, path)?;
        if is_disabled { Ok(text.into()) } else { (query.render)(path, &text, &variables) }
    };
    documents(query, &paths.iter().map(text).collect::<Result<Vec<_>, _>>()?)
}

fn documents(query: &Query<'_>, texts: &[Value]) -> Result<Value, Fault> {
    let mut documents = Vec::new();
    for text in texts {
        let Some(parts) = yaml::split_documents(text) else {
            return Ok(after_apply(query, &Value::tuple(texts.to_vec())));
        };
        documents.extend(parts);
    }
    let manifests = manifests(&documents)?.unwrap_or_else(|| {
        after_apply(query, &Value::tuple(documents.clone())).unknown_part(&"manifests".into())
    });
    let documents = Value::list(Type::String, documents);
    Ok(attributes_with(query, [("documents", documents), ("manifests", manifests)]))
}

/// `None` if a document's kind is not known.
fn manifests(documents: &[Value]) -> Result<Option<Value>, Fault> {
    let mut keys = Vec::new();
    let mut texts = Vec::new();
    for (index, text) in documents.iter().enumerate() {
        let numbered =
            |code, problem: &str| Fault::new(code, format!("document {}: {problem}", index + 1));
        let object =
            super::parse(text).map_err(|fault| numbered(fault.code, &fault.message))?.first;
        if object.as_unknown().is_none() && object.get("kind").is_none() {
            return Err(numbered(Code::InvalidManifest, "it has no `kind`"));
        }
        let Some(key) = key(&object).filter(|_| !yaml::is_only_for_terraform(text, &object)) else {
            return Ok(None);
        };
        keys.push(key);
        texts.push(yaml::rewrite(&object));
    }
    if keys.iter().any(|key| key.as_str().is_none()) {
        let lists = [keys, texts].map(|items| Value::list(Type::String, items));
        return Ok(Some(Value::call(Operation::ZipMap, Type::map(Type::String), lists.into())));
    }
    let mut entries = Entries::default();
    for (index, (key, text)) in keys.iter().zip(texts).enumerate() {
        if entries.insert(key.as_str().unwrap_or_default().into(), text).is_some() {
            let message = format!("document {} names the same object as an earlier one", index + 1);
            return Err(Fault::new(Code::DuplicateObject, message));
        }
    }
    let manifests = Value::mapping(MappingKind::Map(Type::String), entries);
    Ok(Some(manifests.sensitive_if(keys.iter().any(Value::holds_secret))))
}

/// The provider's guess at the object's URL, with its own idea of a plural.
fn key(object: &Value) -> Option<Value> {
    let api_version = object.get("apiVersion").map_or(Some(""), Value::as_str)?;
    let kind = object.get("kind")?.as_str()?.to_lowercase();
    if object.get("metadata").is_some_and(|metadata| metadata.as_unknown().is_some()) {
        return None;
    }
    let segment = |prefix: &str, field| {
        let value = object.part(&Path::of(&["metadata", field]));
        let value = value.filter(|it| it.ty() == Type::String && it.as_str() != Some(""));
        value.map(|value| [prefix.into(), value]).into_iter().flatten()
    };
    let root = if api_version == "v1" { "api" } else { "apis" };
    let ending = if kind.ends_with('s') { "es" } else { "s" };
    let parts = std::iter::once(format!("/{root}/{api_version}").into())
        .chain(segment("/namespaces/", "namespace"))
        .chain([format!("/{kind}{ending}").into()])
        .chain(segment("/", "name"));
    Some(Value::text(parts))
}
