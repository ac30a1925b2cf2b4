//! `k8s_manifest`, which applies the YAML in its `content` much as `kubectl_manifest` does.

use super::manifest::{Sender, intake};
use super::{Context, Keep, Stop};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::kubernetes::Object;
use crate::terraform::value::{Path, PathStep, Type};
use crate::terraform::yaml::{self, Dialect};

pub const KIND: &str = "k8s_manifest";

const ARGUMENTS: [&str; 4] = ["content", "delete_cascade", "namespace", "timeouts"];

pub fn read(context: &mut Context<'_>) -> Result<Object, Stop> {
    let Some(text) = intake::optional(&context.arguments, "content") else {
        return Err(stays("its provider is not the one whose `k8s_manifest` has `content`"));
    };
    intake::check_arguments(context, &ARGUMENTS);
    let documents = text.convert(&Type::String).and_then(|it| yaml::read(&it, Dialect::Kubectl));
    let documents = documents.map_err(|fault| {
        let code = if fault.code == Code::Limit { Code::Limit } else { Code::InvalidManifest };
        let error = Diagnostic::error(code, format!("`content`: {}", fault.message));
        context.fail(&Path::of(&["content"]), error)
    })?;
    if yaml::is_only_for_terraform(&text, &documents.first) {
        return Err(Stop::NeedsKnown { value: text, what: "how its YAML is read" });
    }
    if documents.more {
        return Err(stays("its `content` has several documents"));
    }
    let mut object = intake::object(context, Sender::Kubectl, &documents.first)?;
    if object.is_secret() || context.arguments.holds_secret() {
        return Err(stays("it carries a secret"));
    }
    if object.namespace().is_none() {
        let namespace = context.arguments.get("namespace").filter(|it| it.as_str() != Some(""));
        object.set(&["metadata", "namespace"], namespace.cloned());
    }
    let mut ignored = context.resource.lifecycle.ignore_changes.iter();
    if ignored.any(|path| path.steps.0 == [PathStep::from("content")]) {
        object.ignored.push(Path::default());
    }
    intake::complete(context, Sender::Kubectl, object)
}

fn stays(cause: &str) -> Stop {
    Stop::Kept(Keep::new(cause, "write each object as a `kubectl_manifest`"))
}
