//! Functions on files and paths.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::glob;
use super::signature::Parameter::Text;
use super::signature::{Call, Function, Outcome, function, gives, invalid, of_text};
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{EntryKind, path, read_text};
use crate::terraform::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    of_text("abspath", |call| Ok(path::join(call.files.root(), call.text(0)).into())),
    of_text("basename", |call| Ok(basename(call.text(0)).into())),
    of_text("dirname", |call| Ok(dirname(call.text(0)).into())),
    of_text("file", |call| at_path(call, |path| Ok(read_text(call.files, path)?.into()))),
    of_text("filebase64", |call| with_bytes(call, |bytes| BASE64_STANDARD.encode(bytes).into())),
    function("fileexists", &[Text], gives::BOOL, fileexists),
    function("fileset", &[Text, Text], |_| Type::set(Type::String), fileset),
    of_text("pathexpand", |call| at_path(call, |path| Ok(path.into()))),
];

/// What lies under `~` depends on who runs Terraform.
fn at_path(call: &Call<'_>, compute: impl FnOnce(&str) -> Outcome) -> Outcome {
    match call.text(0).as_bytes() {
        [b'~'] | [b'~', b'/' | b'\\', ..] => Ok(call.unknown()),
        [b'~', ..] => Err(invalid(0, "cannot expand the home folder of a named user")),
        _ => compute(call.text(0)),
    }
}

pub(super) fn with_bytes(call: &Call<'_>, compute: fn(&[u8]) -> Value) -> Outcome {
    at_path(call, |path| Ok(compute(&call.files.read(path)?)))
}

fn basename(path: &str) -> &str {
    match path.trim_end_matches('/') {
        "" if path.is_empty() => ".",
        "" => "/",
        trimmed => path::file_name(trimmed),
    }
}

fn dirname(path: &str) -> String {
    path::normalize(&path[..path.len() - path::file_name(path).len()])
}

fn fileexists(call: &Call<'_>) -> Outcome {
    at_path(call, |path| match call.files.kind(path)? {
        Some(EntryKind::Folder) => {
            Err(Fault::new(Code::File, format!("`{path}` is a folder, not a file")))
        }
        kind => Ok(kind.is_some().into()),
    })
}

fn fileset(call: &Call<'_>) -> Outcome {
    let found = glob::find(call.files, &path::normalize(call.text(0)), call.text(1))?;
    Ok(Value::set(Type::String, found.into_iter().map(Value::from)))
}
