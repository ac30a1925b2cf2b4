//! Finds a release's chart from `repository`, `chart` and `version`.

use super::arguments::{flag, invalid, needs_known, text};
use super::{Chart, local};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::{EntryKind, path};
use crate::convert::providers::{Context, Keep, Stop};
use crate::terraform::value::{Operation, Path, Type, Value};

const OCI: &str = "oci://";
const WHAT: &str = "the chart";
const PIN: &str = "set `version` to the one that `helm list` shows before the handover";

pub(super) struct Source {
    pub chart: Chart,
    /// Whether the URL held a user or a password.
    pub had_credentials: bool,
}

/// The known text that a string starts with.
fn start(text: &Value) -> &str {
    text.text_parts().first().and_then(Value::as_str).unwrap_or_default()
}

fn is_http(text: &Value) -> bool {
    start(text).starts_with("https://") || start(text).starts_with("http://")
}

pub(super) fn find(context: &mut Context<'_>) -> Result<Source, Stop> {
    let Some(chart) = trimmed(context, "chart")? else {
        return Err(invalid(context, &Path::default(), "a release needs a `chart`"));
    };
    let reference = match trimmed(context, "repository")? {
        Some(repository) if is_http(&repository) => return in_index(context, &repository, &chart),
        // The provider lets a full reference in `chart` win.
        Some(_) if start(&chart).starts_with(OCI) => chart,
        // It puts an alias or a folder only before a bare name.
        Some(repository)
            if repository.as_str().is_some_and(|it| !it.contains("://"))
                && start(&chart).contains('/') =>
        {
            chart
        }
        Some(repository) => Value::text([without_last_slash(&repository), "/".into(), chart]),
        None => chart,
    };
    if start(&reference).starts_with(OCI) {
        return in_registry(context, &reference);
    }
    match reference.as_str() {
        _ if is_http(&reference) => Err(keep_url()),
        None => Err(needs_known(&reference, WHAT)),
        Some(_) if reference.is_sensitive() => Err(needs_known(&reference, WHAT)),
        Some(url) if url.contains("://") => Err(Stop::Kept(Keep::new(
            "its chart comes through a Helm plugin, which Argo CD does not have",
            "publish the chart to an https or OCI repository",
        ))),
        Some(name) => by_name(context, name),
    }
}

/// The provider takes the space off both ends, as of a version that was read from a file.
fn trimmed(context: &mut Context<'_>, name: &str) -> Result<Option<Value>, Stop> {
    let Some(given) = text(context, name)? else { return Ok(None) };
    let Some(known) = given.as_str() else { return Ok(Some(given)) };
    let trimmed = known.trim();
    Ok((!trimmed.is_empty()).then(|| Value::from(trimmed).sensitive_if(given.is_sensitive())))
}

/// Whether it names one version, and no range.
pub fn is_exact_version(version: &str) -> bool {
    let core =
        version.trim_start_matches(['=', ' ', 'v']).split(['-', '+']).next().unwrap_or_default();
    !version.contains(" - ")
        && core.split('.').count() == 3
        && core.split('.').all(|part| part.parse::<u64>().is_ok())
}

fn keep_url() -> Stop {
    Stop::Kept(Keep::new(
        "its chart is the URL of an archive, which Argo CD cannot install",
        "give `repository`, `chart` and `version`, or commit the archive and name its path",
    ))
}

fn by_name(context: &mut Context<'_>, name: &str) -> Result<Source, Stop> {
    let is_path =
        name.starts_with('.') || path::is_absolute(name) || name.matches('/').count() != 1;
    if is_path || matches!(context.files.kind(name), Ok(Some(_))) {
        return from_disk(context, name);
    }
    Err(Stop::Kept(Keep::new(
        "its chart comes from a repository alias, which only your Helm configuration knows",
        "set `repository` to the URL that `helm repo list` shows, and `chart` to the bare name",
    )))
}

fn from_disk(context: &mut Context<'_>, name: &str) -> Result<Source, Stop> {
    Ok(Source { chart: Chart::Local(local::load(context, name)?), had_credentials: false })
}

fn in_index(context: &mut Context<'_>, repository: &Value, chart: &Value) -> Result<Source, Stop> {
    let name =
        chart.as_str().filter(|_| !chart.is_sensitive()).ok_or_else(|| needs_known(chart, WHAT))?;
    if name.starts_with(OCI) {
        return in_registry(context, chart);
    } else if is_http(chart) {
        return Err(keep_url());
    }
    let is_file = |path: &str| context.files.kind(path) == Ok(Some(EntryKind::File));
    let is_archive = name.rsplit('.').next() == Some("tgz") && is_file(name);
    if is_archive || is_file(&path::join(name, "Chart.yaml")) {
        let message =
            "the provider installs the local chart of this name, and ignores `repository`";
        let warning = Diagnostic::warning(Code::ProviderQuirk, message)
            .hint("remove `repository`, or rename the folder if the remote chart is meant");
        context.report(&Path::of(&["chart"]), warning);
        return from_disk(context, name);
    } else if name.contains('/') {
        return Err(invalid(
            context,
            &Path::of(&["chart"]),
            "beside a `repository` URL, `chart` must be a bare name",
        ));
    }
    let (repository, had_credentials) = without_credentials(repository);
    if repository
        .text_parts()
        .iter()
        .any(|part| part.as_str().is_some_and(|known| known.contains('?')))
    {
        return Err(Stop::Kept(Keep::new(
            "its repository's URL has a query, which may hold a token",
            "log in with `repository_username` and `repository_password` instead",
        )));
    }
    let chart = Chart::Remote { repository, name: chart.clone(), version: version(context)? };
    Ok(Source { chart, had_credentials })
}

/// `reference` is `oci://host/path/name`, perhaps with `:tag`.
fn in_registry(context: &mut Context<'_>, reference: &Value) -> Result<Source, Stop> {
    let (reference, had_credentials) = without_credentials(reference);
    let reference = edit_end(&reference, 0, |first| first.strip_prefix(OCI).unwrap_or(first));
    let last = reference.text_parts().len() - 1;
    let end = reference.text_parts()[last].as_str();
    let Some((_, name)) = end.and_then(|end| end.rsplit_once('/')) else {
        return Err(match reference.as_str() {
            Some(_) => {
                invalid(context, &Path::of(&["chart"]), "an OCI chart needs a host and a name")
            }
            None => needs_known(&reference, WHAT),
        });
    };
    if name.contains('@') {
        return Err(Stop::Kept(Keep::new(
            "its chart is pinned by digest, which a Helm source of Argo CD cannot be",
            "pin it with `version`",
        )));
    }
    let marked = |text: &str| Value::from(text).sensitive_if(reference.is_sensitive());
    let (name, version) = match name.split_once(':') {
        Some((name, tag)) => (name, marked(tag)),
        None => (name, version(context)?),
    };
    let repository =
        edit_end(&reference, last, |end| end.rsplit_once('/').map_or(end, |(path, _)| path));
    Ok(Source { chart: Chart::Remote { repository, name: marked(name), version }, had_credentials })
}

fn version(context: &mut Context<'_>) -> Result<Value, Stop> {
    let version = trimmed(context, "version")?;
    if let Some(version) = version.as_ref().filter(|version| !start(version).is_empty()) {
        if version.as_str().is_some_and(|known| !is_exact_version(known)) {
            let message =
                "this version is a range, so Argo CD will install each new one in it as it appears";
            let warning = Diagnostic::warning(Code::MissingVersion, message).hint(PIN);
            context.report(&Path::of(&["version"]), warning);
        }
        return Ok(version.clone());
    }
    let newest = Value::conditional(flag(context, "devel")?, ">0.0.0-0".into(), "*".into());
    let Some(version) = version else {
        let message =
            "this release has no version, so Argo CD will install each new one as it appears";
        let warning = Diagnostic::warning(Code::MissingVersion, message).hint(PIN);
        context.report(&Path::of(&["chart"]), warning);
        return Ok(newest);
    };
    Ok(unless_empty(version, newest))
}

/// An unknown string, or `default` if it turns out null or empty.
pub(super) fn unless_empty(text: Value, default: Value) -> Value {
    if text.text_parts().iter().any(|part| part.as_str().is_some()) {
        return text;
    }
    Value::call(Operation::Coalesce, Type::String, vec![text, default])
}

/// The string with one of its parts changed, if that part is known.
fn edit_end(text: &Value, index: usize, edit: impl Fn(&str) -> &str) -> Value {
    let parts = text.text_parts().iter().enumerate().map(|(at, part)| match part.as_str() {
        Some(known) if at == index => Value::from(edit(known)).sensitive_if(part.is_sensitive()),
        _ => part.clone(),
    });
    Value::text(parts).sensitive_if(text.is_sensitive())
}

fn without_last_slash(text: &Value) -> Value {
    edit_end(text, text.text_parts().len() - 1, |end| end.trim_end_matches('/'))
}

/// Takes `user:password@` out of a URL, holes included.
fn without_credentials(url: &Value) -> (Value, bool) {
    let scheme = start(url).split_inclusive("://").next().unwrap_or_default();
    let rest = edit_end(url, 0, |first| &first[scheme.len()..]);
    let mut kept = None;
    for (index, part) in rest.text_parts().iter().enumerate() {
        let Some(known) = part.as_str() else { continue };
        let authority = known.split('/').next().unwrap_or_default();
        if let Some(at) = authority.rfind('@') {
            let start = Value::from(format!("{scheme}{}", &known[at + 1..]))
                .sensitive_if(part.is_sensitive());
            kept = Some(Value::text(
                [start].into_iter().chain(rest.text_parts()[index + 1..].iter().cloned()),
            ));
        }
        if authority != known {
            break;
        }
    }
    kept.map_or((url.clone(), false), |kept| (kept.sensitive_if(url.is_sensitive()), true))
}
