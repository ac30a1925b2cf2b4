//! The checks and repairs that need to know about the object's kind.

use super::Sender;
use super::conform::conform;
use crate::base::diagnostic::{Code, Diagnostic, closest};
use crate::convert::kubernetes::schema::built_in_kinds;
use crate::convert::kubernetes::{self, Catalog, Object, Schema, Scope};
use crate::convert::providers::{Context, Stop};
use crate::terraform::value::Path;

/// Where the kubectl provider puts an object that names no namespace.
const KUBECTL_NAMESPACE: &str = "default";

pub(in crate::convert::providers) fn finish(
    context: &mut Context<'_>,
    sender: Sender,
    mut object: Object,
    catalog: &Catalog,
) -> Result<Object, Stop> {
    if let Some(error) = unserved(&object, catalog) {
        return Err(context.fail(&sender.place(&Path::of(&["apiVersion"])), error));
    }
    let schema = catalog.schema(&object);
    let mut findings = Vec::new();
    findings.extend(settle_namespace(&mut object, catalog, sender, context.default_namespace));
    if schema.is_none() {
        findings.extend(fields_outside_spec(&object));
    }
    let (body, faults) =
        conform(&object.body, &schema.unwrap_or_else(Schema::of_any_object), sender);
    let failed = faults.iter().any(|(_, fault)| fault.is_error());
    for (path, finding) in findings.into_iter().chain(faults) {
        context.report(&sender.place(&path), finding);
    }
    if failed { Err(Stop::Failed) } else { Ok(Object { body, ..object }) }
}

/// An error if no cluster can serve the kind at this apiVersion.
fn unserved(object: &Object, catalog: &Catalog) -> Option<Diagnostic> {
    let given = object.api_version();
    let kind = object.group_kind();
    let (group, version) = given.split_once('/').unwrap_or(("", given));
    let is_a_group = group.is_empty() && given != "v1" || version.is_empty();
    let message = if is_a_group || version.contains('/') {
        format!("`{given}` is not an apiVersion, which is a group, a slash and a version")
    } else if let Some(served) = catalog.defined_versions(&kind) {
        served.iter().all(|served| *served != given).then_some(())?;
        format!("the CRD of {kind} does not serve `{given}`")
    } else {
        // The table has no kind that is alpha or beta, or newer than itself. The oldest groups
        // gain none.
        let is_stable = !version.contains("alpha") && !version.contains("beta");
        let is_closed = matches!(group, "" | "apps" | "batch" | "extensions");
        let is_misplaced = || is_stable && !catalog.api_versions_of(&kind.kind).is_empty();
        let is_wrong = Schema::built_in(given, &kind.kind).is_none()
            && (is_closed
                || kubernetes::is_built_in(&kind) && (is_misplaced() || slip(object).is_some()));
        is_wrong.then(|| format!("Kubernetes has no {} in `{given}`", kind.kind))?
    };
    Some(Diagnostic::error(Code::InvalidApiVersion, message).hint(way_to_serve(object, catalog)))
}

/// The built-in kind that the object's kind is a misspelling of.
fn slip(object: &Object) -> Option<&'static str> {
    let beside = built_in_kinds().iter().filter(|known| known.api_version == object.api_version());
    closest(object.kind(), beside.map(|known| known.kind))
}

fn way_to_serve(object: &Object, catalog: &Catalog) -> String {
    let mut known = catalog.api_versions_of(object.kind());
    let group = object.api_version().split('/').next().unwrap_or_default();
    let in_group = |known: &&str| known.split('/').next() == Some(group);
    if known.iter().any(in_group) {
        known.retain(in_group);
    }
    match slip(object) {
        _ if !known.is_empty() => format!("use `{}`", known.join("` or `")),
        Some(kind) => format!("did you mean the kind `{kind}`?"),
        None if group.contains('.') => {
            format!("add the version that its CRD serves, as in `{group}/v1`")
        }
        None => "run `kubectl api-resources` to see where the kind is served".to_owned(),
    }
}

fn settle_namespace(
    object: &mut Object,
    catalog: &Catalog,
    sender: Sender,
    default: &str,
) -> Option<(Path, Diagnostic)> {
    let keys = ["metadata", "namespace"];
    let namespace = if sender == Sender::Kubectl { KUBECTL_NAMESPACE } else { default };
    let kind = object.kind().to_owned();
    let warning = match (catalog.scope(&object.group_kind()), object.namespace()) {
        (Some(Scope::Namespaced), None) => {
            object.set(&keys, Some(namespace.into()));
            let message = format!("this {kind} names no namespace, so it goes to `{namespace}`");
            Diagnostic::warning(Code::MissingNamespace, message).hint("set `metadata.namespace`")
        }
        (Some(Scope::Cluster), Some(_)) => {
            object.set(&keys, None);
            let message = format!("the kind {kind} has no namespace, so this one is left out");
            Diagnostic::warning(Code::NeedlessNamespace, message).hint("remove the namespace")
        }
        // Argo CD would put it in the Application's namespace. If it needs none, this is harmless.
        (None, None) if namespace != default => {
            object.set(&keys, Some(namespace.into()));
            return None;
        }
        _ => return None,
    };
    Some((Path::of(&keys), warning))
}

/// For an object whose schema is not known.
fn fields_outside_spec(object: &Object) -> Option<(Path, Diagnostic)> {
    let kind = object.group_kind();
    if object.body.get("spec").is_some()
        || object.body.is_sensitive()
        || kubernetes::is_built_in(&kind)
        || Catalog::needs_no_spec(&kind)
    {
        return None;
    }
    let mut fields = object.body.as_mapping()?.entries.keys();
    let first =
        fields.find(|key| !matches!(&***key, "apiVersion" | "kind" | "metadata" | "status"))?;
    let message = format!("this {} has no `spec`, and `{first}` stands at the top", kind.kind);
    let hint = "move its fields into `spec`, or give its CRD with --crds if they belong there";
    Some((Path::of(&[first]), Diagnostic::warning(Code::FieldsOutsideSpec, message).hint(hint)))
}
