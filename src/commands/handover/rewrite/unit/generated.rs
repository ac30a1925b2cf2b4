//! The helm provider for the bootstrap, where the provider that it is made from is generated.
//!
//! The `generate` block is usually one that many units include, so the unit gets one of its own.

use super::Place;
use super::file::UnitFile;
use crate::base::diagnostic::{Diagnostic, Exposure};
use crate::base::secret_names::looks_secret;
use crate::commands::handover::rewrite::text::reindented;
use crate::commands::handover::rewrite::{Rewritten, refusal};
use crate::project::git::Checkout;
use crate::terraform::syntax::ast::{Block, Body, Expr, ExprKind};
use crate::terraform::syntax::parse_body;
use crate::terraform::terragrunt::Holes;

pub const LABEL: &str = "tf2argo_provider";

/// `name` is a generated file that the rewrite changes.
pub(super) fn carry_over(
    place: &Place<'_>,
    name: &str,
    change: &Rewritten,
    file: &mut UnitFile,
) -> Result<(), Diagnostic> {
    let old = String::from_utf8_lossy(change.old.as_deref().unwrap_or_default());
    let new = String::from_utf8_lossy(change.new.as_deref().unwrap_or_default());
    let id = place.conversion.sources.add(name, (*new).into(), Exposure::Confidential);
    let body = parse_body(id, &new).0;
    let is_all_that_changed = |block: &&Block| {
        let range = block.span.range();
        let rest = new[..range.start].split_whitespace().chain(new[range.end..].split_whitespace());
        rest.eq(old.split_whitespace())
    };
    let Some(provider) = body.blocks_of("provider").find(is_all_that_changed) else {
        let message = format!("the generated `{name}` holds or reads a resource that moves");
        return Err(refusal(message).hint(
            "move that code from the `generate` block into a .tf file beside terragrunt.hcl",
        ));
    };
    let uncopyable = |cause: &str| {
        let message = format!(
            "the bootstrap needs a helm provider, and the connection in the generated `{name}` \
             {cause}"
        );
        refusal(message).hint("add a `provider \"helm\"` block to that `generate` block")
    };
    if spells_credential(&place.unit.settled.holes, &provider.body) {
        return Err(uncopyable("holds a credential, which must not be copied"));
    }

    let mut code = new[provider.span.range()].replace("${", "$${").replace("%{", "%%{");
    if let Some(checkout) = Checkout::around(&place.project.source) {
        code = code.replace(&format!("{}/", checkout.top), "${get_repo_root()}/");
    }
    let settled = &place.unit.settled;
    for (hole, value) in &settled.holes {
        if code.contains(hole) {
            let expression = settled.lookups.expression(value);
            let expression = expression.ok_or_else(|| uncopyable("cannot be written again"))?;
            code = code.replace(hole, &format!("${{{expression}}}"));
        }
    }
    file.append(&format!(
        "# For tf2argo.tf. It must reach the same cluster as the provider in {name}.\n\
         generate \"{LABEL}\" {{\n  \
           path      = \"{LABEL}.tf\"\n  \
           if_exists = \"overwrite_terragrunt\"\n  \
           contents  = <<-TF2ARGO\n    {}\n  TF2ARGO\n}}\n",
        reindented(&code, 0, 4)
    ));
    Ok(())
}

/// Whether a credential is there as text, and not as a reference or something to look up.
fn spells_credential(holes: &Holes, body: &Body) -> bool {
    body.attributes.iter().any(|it| spells(holes, &it.name, &it.value))
        || body.blocks.iter().any(|block| spells_credential(holes, &block.body))
}

fn spells(holes: &Holes, name: &str, value: &Expr) -> bool {
    match &value.bare().kind {
        ExprKind::Object(entries) => entries
            .iter()
            .any(|(key, value)| key.as_text().is_some_and(|key| spells(holes, key, value))),
        ExprKind::Call(call) if !matches!(&*call.name, "file" | "pathexpand") => {
            call.arguments.iter().any(|argument| spells(holes, name, argument))
        }
        // As in `args = ["--token", "text"]` and `args = ["--token=text"]`.
        ExprKind::Tuple(words) => {
            let is_flag = |word: &Expr| {
                let flag = word.as_text().and_then(|word| word.strip_prefix("--"));
                flag.is_some_and(|flag| looks_secret(flag.split('=').next().unwrap_or(flag)))
            };
            words.iter().any(is_flag)
        }
        ExprKind::String(text) => {
            let is_credential = name == "client_key" || looks_secret(name);
            is_credential && !text.trim().is_empty() && !holes.contains_key(text.trim())
        }
        _ => false,
    }
}
