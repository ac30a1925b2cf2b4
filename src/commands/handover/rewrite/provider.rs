//! Finds or writes a helm provider that reaches the cluster of Argo CD.

use super::additions::Additions;
use super::mend::Mender;
use super::table::arguments;
use super::text::{Edit, line_end, literal, reindented};
use super::{Context, refusal};
use crate::base::diagnostic::{Diagnostic, Exposure};
use crate::base::files::{is_terraform, path, read_text};
use crate::convert::plan::{Cluster, Status};
use crate::terraform::config::ProviderName;
use crate::terraform::eval::SiteId;
use crate::terraform::syntax::ast::{Block, Body, ExprKind};
use crate::terraform::syntax::parse_body;

/// What the kubernetes and kubectl providers have in common with the helm provider.
const CONNECTION: [&str; 15] = [
    "client_certificate",
    "client_key",
    "cluster_ca_certificate",
    "config_context",
    "config_context_auth_info",
    "config_context_cluster",
    "config_path",
    "config_paths",
    "host",
    "insecure",
    "password",
    "proxy_url",
    "tls_server_name",
    "token",
    "username",
];

/// Gives the provider's alias, if it has one.
pub fn choose(
    context: &Context<'_>,
    additions: &mut Additions,
) -> Result<Option<String>, Diagnostic> {
    let plan = context.plan;
    let root = &context.root.module;
    if root.has_bootstrap() {
        return Ok(None);
    }
    let in_own_cluster = context.outline.blocks().filter(|(id, _)| {
        let block = &plan.blocks[*id];
        block.cluster == Cluster::Own
            && (block.installs_argocd || block.status == Status::Converted)
    });
    let best = in_own_cluster.map(|(id, _)| (id, context.outline.provider(id))).min_by_key(
        |(at, (site, name))| {
            (*site != SiteId::ROOT, !plan.blocks[*at].installs_argocd, &*name.name != "helm")
        },
    );
    let default = ProviderName { name: "helm".into(), alias: None };
    let Some((_, (SiteId::ROOT, name))) = best else {
        return root.providers.contains_key(&default).then_some(None).ok_or_else(|| {
            refusal("no provider of the root module is known to reach the cluster of Argo CD")
                .hint("add a `provider \"helm\"` block for that cluster to the root module")
        });
    };
    let helm = ProviderName { alias: name.alias.clone(), ..default };
    let alias = name.alias.as_deref();
    if !root.providers.contains_key(&helm)
        && let Some(source) = root.providers.get(&name)
    {
        // Beside the original, since a credential in it must not reach another file.
        let file = context.sources.file(source.header.file);
        if file.path.strip_suffix(".json").is_some() {
            return Err(untranslatable(source));
        }
        let at = line_end(&file.text, source.span.range().end);
        let gap = if file.text[..at].ends_with('\n') { "\n" } else { "\n\n" };
        let text = gap.to_owned() + &helm_provider(context, source, alias)?;
        additions.edits.push((SiteId::ROOT, file.path.clone(), Edit::insert(at, text)));
    }
    Ok(alias.map(str::to_owned))
}

fn untranslatable(source: &Block) -> Diagnostic {
    refusal("this connection cannot be copied for the helm provider, which the bootstrap needs")
        .at(source.header)
        .hint("add a `provider \"helm\"` block for the same cluster")
}

fn helm_provider(
    context: &Context<'_>,
    source: &Block,
    alias: Option<&str>,
) -> Result<String, Diagnostic> {
    let mender = Mender::new(context, SiteId::ROOT);
    let copied = |body: &Body, depth: usize, is_wanted: &dyn Fn(&str) -> bool| {
        let entries = body.attributes.iter().filter(|it| is_wanted(&it.name)).map(|it| {
            Ok((it.name.to_string(), reindented(&mender.expression(&it.value)?.text, 2, 2 * depth)))
        });
        Ok::<_, Diagnostic>(arguments(&entries.collect::<Result<Vec<_>, Diagnostic>>()?, depth))
    };
    let opener = if is_version_2(context) { "{" } else { "= {" };
    let mut connection = copied(&source.body, 2, &|name| CONNECTION.contains(&name))?;
    if let Some(exec) = source.body.blocks_of("exec").next() {
        connection =
            format!("{connection}    exec {opener}\n{}    }}\n", copied(&exec.body, 3, &|_| true)?);
    }
    if let Some(exec) = source.body.blocks_of("dynamic").find(|it| it.labels.concat() == "exec") {
        let content = exec.body.blocks_of("content").next();
        let (Some(content), Some(items)) = (content, exec.body.attribute("for_each")) else {
            return Err(untranslatable(source));
        };
        let exec = if is_version_2(context) {
            let header = copied(&exec.body, 3, &|_| true)?;
            let content = copied(&content.body, 4, &|_| true)?;
            format!(
                "    dynamic \"exec\" {{\n{header}      content {{\n{content}      }}\n    }}\n"
            )
        } else {
            let iterator = exec.body.attribute("iterator");
            let iterator = iterator.map_or("exec".into(), |it| context.sources.text(it.value.span));
            let items = mender.expression(&items.value)?.text;
            optional_exec(&iterator, &items, &copied(&content.body, 3, &|_| true)?)
        };
        connection += &exec;
    }
    let alias =
        alias.map(|alias| format!("  alias = {}\n\n", literal(&alias.into()))).unwrap_or_default();
    Ok(format!("provider \"helm\" {{\n{alias}  kubernetes {opener}\n{connection}  }}\n}}\n"))
}

/// A `dynamic "exec"` block as the attribute that it is from version 3 on.
fn optional_exec(iterator: &str, items: &str, content: &str) -> String {
    let is_read = ["key", "value"].iter().any(|it| content.contains(&format!("{iterator}.{it}")));
    let items = if is_read {
        format!("[for key, value in {items} : {{ key = key, value = value }}]")
    } else {
        items.to_owned()
    };
    format!("    exec = one([for {iterator} in {items} : {{\n{content}    }}])\n")
}

/// Whether the lock file or a constraint holds the helm provider below 3, which has another syntax.
fn is_version_2(context: &Context<'_>) -> bool {
    let parsed = |path: &str| {
        let text = read_text(context.files, path).ok()?;
        Some(parse_body(context.sources.add(path, text.clone(), Exposure::Quotable), &text).0)
    };
    let lock = parsed(".terraform.lock.hcl").unwrap_or_default();
    let locked =
        lock.blocks.iter().find(|it| it.labels.iter().any(|it| it.ends_with("/hashicorp/helm")));
    if let Some(version) = locked.and_then(|block| block.body.attribute("version")?.value.as_text())
    {
        return excludes_version_3(version);
    }
    let modules = context.root.module.reached();
    let files = modules.iter().flat_map(|module| {
        let entries = context.files.list(&module.folder).unwrap_or_default().into_iter();
        entries
            .filter(|(name, _)| is_terraform(name))
            .map(|(name, _)| path::join(&module.folder, &name))
    });
    files.filter_map(|path| parsed(&path)).any(|body| {
        let lists =
            body.blocks_of("terraform").flat_map(|it| it.body.blocks_of("required_providers"));
        let mut constraints = lists.filter_map(|list| {
            let entry = &list.body.attribute("helm")?.value;
            let ExprKind::Object(fields) = &entry.kind else { return entry.as_text() };
            fields
                .iter()
                .find(|(key, _)| key.as_text().is_some_and(|it| &**it == "version"))?
                .1
                .as_text()
        });
        constraints.any(|constraint| excludes_version_3(constraint))
    })
}

fn excludes_version_3(constraint: &str) -> bool {
    constraint.split(',').any(|part| {
        let (operator, version) =
            part.split_at(part.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let is_older = version.starts_with(['0', '1', '2']);
        match operator.trim() {
            "" | "=" | "<=" | "~>" => is_older,
            "<" => is_older || matches!(version.trim(), "3" | "3.0" | "3.0.0"),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_constraints() {
        for older in ["2.17.0", "~> 2.9", ">= 2.0, < 3.0", "= 2.1.0", "<3"] {
            assert!(super::excludes_version_3(older), "{older}");
        }
        for open in ["3.0.2", ">= 2.9", "~> 3.0", "< 4", "!= 2.5.0", ""] {
            assert!(!super::excludes_version_3(open), "{open}");
        }
    }
}
