//! An Ingress from `v1beta1` to `networking.k8s.io/v1`.

use super::edit::{Edited, change, change_each, read, rename, set, set_default};
use crate::terraform::value::{Coercion, Formula, Type, Value};

pub(super) fn rewrite(body: &Value) -> Edited {
    let body = change(body, &["spec"], &|spec| {
        rename(&change(spec, &["backend"], &backend)?, &["backend"], &["defaultBackend"])
    })?;
    change_each(&body, &["spec", "rules"], &|rule| {
        change_each(rule, &["http", "paths"], &|path| {
            let path = change(path, &["backend"], &backend)?;
            set_default(&path, &["pathType"], "ImplementationSpecific")
        })
    })
}

fn backend(old: &Value) -> Edited {
    let new = rename(old, &["serviceName"], &["service", "name"])?;
    let Some(number_or_name) = read(old, &["servicePort"]) else { return Ok(new) };
    let port = number_or_name.map_branches(&mut port)?;
    set(&set(&new, &["servicePort"], None)?, &["service", "port"], Some(port))
}

fn port(given: &Value) -> Edited {
    let (field, port) = match (given.as_str(), given.formula()) {
        (Some(text), _) => match text.parse::<i64>() {
            Ok(number) => ("number", Value::from(number)),
            Err(_) => ("name", given.clone()),
        },
        (_, Some(Formula::Coerce(Coercion::IntOrString, inner))) => return port(inner),
        (_, Some(Formula::Convert(inner))) if inner.ty() == Type::Number => return port(inner),
        _ if given.ty() == Type::Number => ("number", given.clone()),
        _ => return Err("write it for the new API, which must know a port's number from its name"),
    };
    Ok(Value::object([(field, port.sensitive_if(given.is_sensitive()))]))
}
