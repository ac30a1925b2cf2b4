//! The Application of each `helm_release`, with its value files and any local chart.

use super::Renderer;
use super::application::{Spec, fields, listed, only_if, own_value};
use super::names::{Names, safe_stem};
use super::release_comments::CommentedRelease;
use super::templates::{Document, heading};
use crate::base::ids::IdVec;
use crate::base::sorted::SortedMap;
use crate::convert::layout::{self, APPS, CHART_FILE, LOCAL_CHARTS, RELEASES};
use crate::convert::plan::{Block, Member};
use crate::convert::providers::release::{Chart, Release};
use crate::convert::schedule::ApplicationId;
use crate::convert::template::{self, Definitions, Usage};
use crate::terraform::value::Value;

type Members<'p> = Vec<(&'p Member, &'p Release)>;

impl<'a> Renderer<'a> {
    /// Fills in the releases' `usages`, and gives them all as one.
    pub(super) fn releases(&mut self, usages: &mut IdVec<ApplicationId, Usage>) -> Usage {
        let schedule = self.schedule;
        let mut by_application: SortedMap<ApplicationId, (&Block, Members<'_>)> = SortedMap::new();
        for (block, member) in self.plan.templates() {
            let Some(release) = member.payload.as_release() else { continue };
            let application = schedule.placement(member).application;
            let (_, members) = by_application.entry(application).or_insert((block, Vec::new()));
            members.push((member, release));
        }
        let copies = self.local_charts(
            by_application.values().flat_map(|(_, members)| members).map(|(_, release)| *release),
        );
        let mut all = Usage::default();
        let shared = self.shared_in(APPS);
        let mut defined = Definitions::default();
        for (at, (block, members)) in by_application {
            let label = &schedule.applications[at].label;
            let mut documents = Vec::new();
            let commented: Vec<_> = members
                .iter()
                .map(|(member, release)| CommentedRelease::of(member, release))
                .collect();
            for own in &commented {
                let CommentedRelease { member, release, .. } = own;
                let files = self.value_files(block, label, own, &commented);
                let body = self.release_application(block, member, release, &files, &copies);
                let comments = own.comments_in(&body);
                documents.push(Document::of_member(member, body, comments.shared()));
            }
            let template = self.template(Some(block), &documents, &shared, &mut defined);
            self.write_for(
                &block.address,
                layout::template(APPS, label),
                heading(block) + &template.text,
            );
            all.absorb(template.usage.clone());
            usages[at] = template.usage;
        }
        all
    }

    /// Copies each chart once, and gives its folder by where it was read.
    fn local_charts(
        &mut self,
        releases: impl Iterator<Item = &'a Release>,
    ) -> SortedMap<&'a str, String> {
        let local = releases.filter_map(|release| {
            if let Chart::Local(chart) = &release.chart {
                Some((chart.path.as_str(), chart))
            } else {
                None
            }
        });
        let mut names = Names::default();
        let mut folders = SortedMap::new();
        let handed = self.history.carried.files.iter();
        for path in handed.filter_map(|path| layout::below(LOCAL_CHARTS, path)) {
            if let Some((name, CHART_FILE)) = path.split_once('/') {
                names.claim_first(&[name.to_owned()]);
            }
        }
        for (path, chart) in local.collect::<SortedMap<_, _>>() {
            let name = safe_stem(&chart.name);
            let folders_up =
                path.rsplit('/').filter(|it| !matches!(*it, "." | "..") && *it != chart.name);
            let mut stems = vec![name.clone()];
            stems.extend(folders_up.map(|folder| format!("{name}-{}", safe_stem(folder))));
            let folder = layout::within(LOCAL_CHARTS, &names.claim_first(&stems));
            for (file, bytes) in &chart.files {
                self.write(layout::within(&folder, file), bytes.to_vec());
            }
            folders.insert(path, folder);
        }
        folders
    }

    /// Writes a release's layers, and gives their paths within the output.
    fn value_files(
        &mut self,
        block: &Block,
        label: &str,
        commented: &CommentedRelease<'_>,
        siblings: &[CommentedRelease<'_>],
    ) -> Vec<String> {
        let CommentedRelease { member, release, texts, .. } = commented;
        let mut paths = Vec::new();
        for (at, (layer, own)) in release.values.layers.iter().zip(texts).enumerate() {
            let is_shared = siblings.iter().all(|other| {
                other.texts.get(at) == Some(own)
                    && other.release.values.layers[at].name == layer.name
            });
            let suffix = match &self.plan.environments[member.environment].name {
                Some(name) if !is_shared => format!("-{name}"),
                _ => String::new(),
            };
            let stem =
                format!("{RELEASES}/{label}/{:02}-{}{suffix}", at + 1, safe_stem(&layer.name));
            // Two branches of one `count` share an Application, but need not share their values.
            let mut names = (1..=siblings.len()).map(|number| {
                if number == 1 { format!("{stem}.yaml") } else { format!("{stem}-{number}.yaml") }
            });
            let path = names
                .find(|path| {
                    self.output.files.get(path).is_none_or(|file| file.bytes == own.as_bytes())
                })
                .unwrap_or_default();
            self.write_for(&block.address, path.clone(), own.as_str());
            paths.push(path);
        }
        paths
    }

    fn release_application(
        &self,
        block: &Block,
        member: &Member,
        release: &Release,
        files: &[String],
        copies: &SortedMap<&str, String>,
    ) -> Value {
        let values = &release.values;
        let parameters = values.parameters.iter().map(|parameter| {
            let force_string = only_if(&parameter.force_string.into(), true.into());
            fields([
                ("name", parameter.name.as_str().into()),
                ("value", parameter.value.clone()),
                ("forceString", force_string),
            ])
        });
        let tunings = self.release_tunings(block, member);
        let skip_crds = tunings.choose(|it| {
            it.settings.skip_crds.map_or_else(|| release.skip_crds.clone(), Value::from)
        });
        let has_inline =
            values.inline.as_mapping().is_none_or(|mapping| !mapping.entries.is_empty());
        let helm = |place: &dyn Fn(&str) -> String| {
            fields([
                ("releaseName", release.name.clone()),
                ("skipCrds", only_if(&skip_crds, true.into())),
                ("valueFiles", listed(files.iter().map(|file| place(file).into()))),
                ("values", only_if(&has_inline.into(), template::embedded(values.inline.clone()))),
                ("parameters", listed(parameters.clone())),
            ])
        };
        let sources =
            match &release.chart {
                Chart::Local(chart) => vec![self.own_source(
                    &copies[chart.path.as_str()],
                    helm(&|file| format!("../../{file}")),
                )],
                Chart::Remote { repository, name, version } => {
                    let helm = helm(&|file| format!("$values/{}", self.in_repository(file)));
                    let chart = fields([
                        ("repoURL", repository.clone()),
                        ("chart", name.clone()),
                        ("targetRevision", version.clone()),
                        ("helm", helm),
                    ]);
                    let own = || {
                        fields([
                            ("repoURL", own_value("repoURL")),
                            ("targetRevision", own_value("revision")),
                            ("ref", "values".into()),
                        ])
                    };
                    [chart].into_iter().chain((!files.is_empty()).then(own)).collect()
                }
            };
        self.application(Spec {
            name: self.schedule.application_name(member),
            child: Some(self.schedule.application_of(member)),
            sources,
            namespace: release.namespace.clone(),
            create_namespace: release.create_namespace.clone(),
            ignore_differences: tunings.ignored(),
            tunings,
        })
    }
}
