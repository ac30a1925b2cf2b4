//! Shares out a release's comments between its value files and its Application.

use crate::convert::plan::Member;
use crate::convert::providers::release::Release;
use crate::convert::template::{Comments, commented_yaml};
use crate::terraform::value::Value;

/// The arguments that have a field in the Application's source.
const IN_SOURCE: [(&str, &str); 3] =
    [("repository", "repoURL"), ("chart", "chart"), ("version", "targetRevision")];

pub struct CommentedRelease<'p> {
    pub member: &'p Member,
    pub release: &'p Release,
    /// Of each layer.
    pub texts: Vec<String>,
    /// What no file has taken.
    rest: Comments,
}

impl<'p> CommentedRelease<'p> {
    pub fn of(member: &'p Member, release: &'p Release) -> Self {
        let mut rest = member.comments.as_deref().cloned().unwrap_or_default();
        let mut texts = Vec::new();
        for layer in &release.values.layers {
            texts.push(match &layer.text {
                Some(text) => text.to_string(),
                None => commented_yaml(&layer.values, rest.field("values")),
            });
        }
        Self { member, release, texts, rest }
    }

    /// The comments that are left, at the fields of the release's Application.
    pub fn comments_in(&self, application: &Value) -> Comments {
        let mut comments = self.rest.clone();
        let mut source = Comments::default();
        for (argument, field) in IN_SOURCE {
            *source.field(field) = comments.take_field(argument);
        }
        *source.field("helm").field("releaseName") = comments.take_field("name");
        *source.field("helm").field("values") = comments.take_field("values");
        let namespace = comments.take_field("namespace");
        let spec = comments.field("spec");
        *spec.field("destination").field("namespace") = namespace;
        match application.at(&["spec", "sources"]).and_then(Value::as_items) {
            Some(sources) => {
                let items = &mut spec.field("sources").items;
                items.push(source);
                items.resize(sources.len(), Comments::default());
            }
            None => *spec.field("source") = source,
        }
        comments
    }
}
