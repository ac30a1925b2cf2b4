//! What the text of a local chart tells without Helm.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value as Json, json};

use super::objects::LARGEST_CLIENT_SIDE;
use super::{End, Facts, Finding, Risk, STAND_IN};
use crate::base::pattern::pattern;
use crate::base::sorted::Arrange;
use crate::convert::argocd::{Manifest, annotation};
use crate::convert::providers::release::LocalChart;
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

static ACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{\{-?\s*(.*?)\s*-?\}\}"));
static BY_REVISION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.Release\.(Revision|IsInstall|IsUpgrade)\b"));
static BY_CHANCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(rand[A-Z]\w*|uuidv4|now|htpasswd|bcrypt|gen(CA|PrivateKey|(Self)?SignedCert)\w*)\b",
    )
});
/// What stands for an action that gives the release's revision.
const REVISION_MARK: &str = "REVISION";

/// One document of a template, with a word in place of each action.
#[derive(Default)]
struct Document {
    text: String,
    /// Whether a condition or a loop decides if it exists, or is a hook, or expires.
    is_conditional: bool,
    /// Whether the only such conditions ask whether this is an install.
    is_by_revision: bool,
    actions: Vec<String>,
}

/// A finding counts only in a document that is rendered whatever the values. Any other is a suspicion.
/// With the facts come all the objects that the chart may make.
pub fn read_chart(chart: &LocalChart, release: &str, namespace: &str) -> (Facts, Vec<Manifest>) {
    let mut certain = Vec::new();
    let mut possible = Vec::new();
    let mut findings = Vec::new();
    let mut suspicions = Vec::new();
    for (path, bytes) in &chart.files {
        let file = format!("{}/{path}", chart.name);
        let is_crd_file = Manifest::new(Json::Null, &file).is_in_crds_folder();
        if !is_crd_file && !is_template(path) {
            continue;
        }
        let source = String::from_utf8_lossy(bytes);
        let documents = if is_crd_file {
            plain_documents(&source)
        } else {
            documents(&source, release, namespace)
        };
        for document in documents {
            let Some(body) = document.body() else { continue };
            let manifest = Manifest::new(body, &file);
            // The values may turn a whole subchart off.
            let is_certain = !path.starts_with("charts/");
            let has_revision_in_name = manifest.identity().name.contains(REVISION_MARK);
            let is_revised =
                document.is_by_revision || has_revision_in_name && !document.is_conditional;
            if !manifest.is_hook && is_certain && is_revised {
                findings.push(Finding::new(Risk::Revision, &manifest.identity()));
            } else if !manifest.is_hook {
                suspicions
                    .extend(document.suspicion().map(|risk| Finding::in_template(risk, &file)));
            }
            if is_certain && !document.is_conditional {
                certain.push(manifest.clone());
            }
            possible.push(manifest);
        }
    }
    let mut facts = Facts::of_one_rendering(&certain, namespace);
    for finding in Facts::of_one_rendering(&possible, namespace).findings {
        match finding.risk.end() {
            _ if facts.findings.contains(&finding) => {}
            End::Kept => suspicions.push(finding),
            End::ServerSide => findings.push(finding),
            End::Ignored | End::Warned => {}
        }
    }
    facts.findings.extend(findings);
    facts.findings.arrange();
    suspicions.arrange();
    suspicions.dedup();
    (Facts { suspicions, ..facts }, possible)
}

fn is_template(path: &str) -> bool {
    let steps: Vec<&str> = path.split('/').collect();
    let mut inner = &steps[..];
    while let ["charts", _, rest @ ..] = inner {
        inner = rest;
    }
    matches!(inner, ["templates", .., name] if !name.starts_with('_') && *name != "NOTES.txt")
}

fn plain_documents(source: &str) -> Vec<Document> {
    let pieces = source.trim_start_matches('\u{feff}').split("\n---");
    pieces.map(|text| Document { text: text.to_owned(), ..Document::default() }).collect()
}

fn documents(source: &str, release: &str, namespace: &str) -> Vec<Document> {
    // Each action becomes its position, so that one of several lines leaves the lines whole.
    let mut actions = Vec::new();
    let marked =
        ACTION.replace_all(source.trim_start_matches('\u{feff}'), |found: &Captures<'_>| {
            actions.push(found[1].to_owned());
            "\0"
        });
    let mut actions = actions.into_iter();
    let mut documents = Vec::new();
    let mut current = Document::default();
    let mut open_blocks: Vec<String> = Vec::new();
    for line in marked.lines() {
        if line.starts_with("---") {
            documents.push(std::mem::take(&mut current));
        }
        let mut text = String::new();
        let mut is_guarded = !open_blocks.is_empty();
        for (position, piece) in line.split('\0').enumerate() {
            if position > 0 {
                let action = actions.next().unwrap_or_default();
                text.push_str(&follow(&action, &mut open_blocks, release, namespace));
                is_guarded |= !open_blocks.is_empty();
                current.actions.push(action);
            }
            text.push_str(piece);
        }
        let is_deciding = ["kind:", annotation::HELM_HOOK, "ttlSecondsAfterFinished"]
            .iter()
            .any(|start| text.trim_start_matches([' ', '"', '\'']).starts_with(start));
        let is_nested_kind = text.starts_with(' ') && text.trim_start().starts_with("kind:");
        if is_deciding && !is_nested_kind && is_guarded {
            current.is_conditional = true;
            current.is_by_revision |= text.starts_with("kind:")
                && matches!(&open_blocks[..], [only] if only.split_whitespace().count() <= 3 && BY_REVISION.is_match(only));
        }
        if !line.replace('\0', "").trim().is_empty() && !line.starts_with("---") {
            current.text.push_str(&text);
            current.text.push('\n');
        }
    }
    documents.push(current);
    documents
}

/// Notes the block that an action opens or closes, and gives the word that stands for its output.
/// The same action always gives the same word, so that a name can be matched with its use.
fn follow(action: &str, open_blocks: &mut Vec<String>, release: &str, namespace: &str) -> String {
    match action.split_whitespace().next().unwrap_or_default() {
        "if" | "range" | "with" | "define" | "block" => open_blocks.push(action.to_owned()),
        "end" => drop(open_blocks.pop()),
        "else" => {}
        _ if action.starts_with("/*") || action.contains(":=") => {}
        ".Release.Name" | "$.Release.Name" => return release.to_owned(),
        ".Release.Namespace" | "$.Release.Namespace" => return namespace.to_owned(),
        ".Release.Revision" | "$.Release.Revision" => return REVISION_MARK.to_owned(),
        _ => {
            let first = action.split('|').next().unwrap_or_default();
            let words = first.split(|c: char| !c.is_ascii_alphanumeric());
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            return format!("{STAND_IN}-{}", words.last().unwrap_or(&"value"));
        }
    }
    String::new()
}

impl Document {
    /// The whole object where more than its name matters and the text is YAML; else its heading.
    fn body(&self) -> Option<Json> {
        let kind = self.word_after("kind:")?;
        let mut heading = json!({
            "apiVersion": self.word_after("apiVersion:")?,
            "kind": kind,
            "metadata": { "name": self.word_after("  name:").unwrap_or(STAND_IN), "namespace": self.word_after("  namespace:") },
        });
        let is_plain = ["ConfigMap", "Secret", "Service"].contains(&kind);
        if !is_plain
            || self.text.contains(annotation::HELM_HOOK)
            || self.text.len() > LARGEST_CLIENT_SIDE / 2
        {
            let read = yaml::read(&Value::from(self.text.as_str()), Dialect::Kubectl);
            let whole = read.ok().and_then(|read| read.first.to_json());
            if let Some(whole) = whole.filter(|whole| whole["metadata"]["name"].is_string()) {
                return Some(whole);
            }
        }
        for name in [annotation::HELM_HOOK, annotation::HELM_HOOK_DELETE_POLICY] {
            let mut lines = self.text.lines().map(|line| line.replace(['"', '\''], ""));
            let given = lines.find_map(|line| {
                Some(line.trim().strip_prefix(name)?.strip_prefix(':')?.to_owned())
            });
            if let Some(given) = given {
                heading["metadata"]["annotations"][name] = given.trim().into();
            }
        }
        Some(heading)
    }

    fn word_after(&self, start: &str) -> Option<&str> {
        let rest = self.text.lines().find_map(|line| line.strip_prefix(start))?;
        Some(rest.split_whitespace().next()?.trim_matches(['"', '\'']))
    }

    fn suspicion(&self) -> Option<Risk> {
        let mut actions = self.actions.iter().filter(|action| !action.starts_with("/*"));
        actions.find_map(|action| {
            if BY_REVISION.is_match(action) {
                Some(Risk::Revision)
            } else {
                BY_CHANCE.is_match(action).then_some(Risk::Generated)
            }
        })
    }
}
