//! Which cluster each block's provider points at. Two that may differ never merge silently.

use super::Cluster;
use super::connection::{Connection, Reader};
use super::planner::Configuration;
use crate::base::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use crate::base::ids::IdVec;
use crate::base::label::dns_label;
use crate::base::sorted::SortedMap;
use crate::convert::argocd::is_own_cluster;
use crate::convert::providers::{Family, Keep};
use crate::terraform::config::{Mode, ProviderName};
use crate::terraform::eval::{BlockId, Evaluator, Outline, SiteId};

const DEFAULT: &str = "default";

pub struct Clusters {
    /// The cluster of each block of the outline, or why it stays until the user names one.
    pub of_block: IdVec<BlockId, Result<Cluster, Keep>>,
    pub clues: SortedMap<String, String>,
}

pub fn resolve(
    input: &Configuration<'_>,
    outline: &Outline<'_>,
    evaluators: &[Evaluator<'_>],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Clusters, Diagnostic> {
    let data_sources = Outline::new(input.root, &|name| name.mode == Mode::Data)?;
    let reader = Reader {
        outline: &data_sources,
        sources: input.sources,
        root: input.files.root(),
        evaluators,
    };
    let mapped = &input.settings.clusters;
    let of_block: Vec<Option<(SiteId, ProviderName)>> = outline
        .blocks()
        .map(|(id, block)| Family::of(&block.resource.name).map(|_| outline.provider(id)))
        .collect();
    // The resources that were handed over may have been a provider's only users, or its only rivals.
    let sees_all = input.history.is_empty();
    let earlier = input
        .root
        .providers
        .keys()
        .filter(|name| !sees_all && mapped.contains_key(&name.to_string()));
    let earlier = earlier.map(|name| (SiteId::ROOT, name.clone()));
    let mut providers = Providers { all: SortedMap::new(), mapped, sees_all };
    for key in of_block.iter().flatten().cloned().chain(earlier) {
        providers.all.entry(key.clone()).or_insert_with(|| Provider::read(&reader, &key));
    }
    if sees_all {
        diagnostics.extend(providers.unused_mappings());
    }
    let mut clusters = SortedMap::new();
    let mut cluster_of = |key: &Option<(SiteId, ProviderName)>| match key {
        None => Ok(Cluster::Own),
        Some(key) => clusters
            .entry(key.clone())
            .or_insert_with(|| providers.cluster(&providers.all[key], diagnostics))
            .clone(),
    };
    let defaults = providers.all.values().filter(|provider| provider.alias == DEFAULT);
    Ok(Clusters {
        of_block: of_block.iter().map(&mut cluster_of).collect(),
        clues: defaults.flat_map(|provider| provider.connection.clues()).collect(),
    })
}

/// One provider configuration.
struct Provider {
    /// As in `helm`, `kubernetes.east` or `module.a.helm`.
    name: String,
    /// What it shares with the providers of other families: `default`, `east` or `module.a`.
    alias: String,
    is_aliased: bool,
    header: Option<Span>,
    connection: Connection,
}

impl Provider {
    fn read(reader: &Reader<'_, '_, '_>, (id, name): &(SiteId, ProviderName)) -> Self {
        let site = reader.outline.site(*id);
        let declared = site.module.providers.get(name);
        let prefix = site.prefix();
        let alias = match &name.alias {
            Some(alias) => format!("{prefix}{alias}"),
            None if prefix.is_empty() => DEFAULT.to_owned(),
            None => prefix.trim_end_matches('.').to_owned(),
        };
        Self {
            name: format!("{prefix}{name}"),
            alias,
            is_aliased: name.alias.is_some(),
            header: declared.map(|block| block.header),
            connection: declared.map(|block| reader.read(*id, &block.body)).unwrap_or_default(),
        }
    }

    /// Providers of one alias are taken for one cluster, unless they plainly are not.
    fn is_sibling(&self, other: &Self) -> bool {
        self.alias == other.alias && !self.connection.differs_from(&other.connection)
    }

    fn is_rival(&self, other: &Self) -> bool {
        self.alias == other.alias && !self.is_sibling(other)
    }
}

struct Providers<'s> {
    all: SortedMap<(SiteId, ProviderName), Provider>,
    /// From `--cluster`.
    mapped: &'s SortedMap<String, String>,
    sees_all: bool,
}

impl<'s> Providers<'s> {
    fn unused_mappings(&self) -> Vec<Diagnostic> {
        let names = || self.all.values().flat_map(|it| [it.alias.as_str(), it.name.as_str()]);
        let unused = self.mapped.keys().filter(|given| !names().any(|name| name == *given));
        let error = |given: &String| {
            let guess = did_you_mean(given, names());
            let message =
                format!("--cluster names `{given}`, which no Kubernetes resource uses{guess}");
            Diagnostic::error(Code::SeveralClusters, message)
        };
        unused.map(error).collect()
    }

    /// What `--cluster` gives for its own name, or for that of a sibling.
    fn by_name(&self, provider: &Provider) -> Option<&'s String> {
        let siblings = self.all.values().filter(|other| provider.is_sibling(other));
        std::iter::once(provider).chain(siblings).find_map(|it| self.mapped.get(&it.name))
    }

    /// A rival that has as good a claim to what their alias means, or to Argo CD's own cluster.
    fn rival(&self, provider: &Provider) -> Option<&Provider> {
        let has_claim = |other: &&Provider| match self.by_name(other) {
            Some(destination) => {
                is_own_cluster(destination) && !self.mapped.contains_key(&other.alias)
            }
            None => true,
        };
        self.all.values().filter(|other| provider.is_rival(other)).find(has_claim)
    }

    fn named_destination(&self, provider: &Provider) -> Option<&'s String> {
        match self.by_name(provider) {
            None if self.rival(provider).is_none() => self.mapped.get(&provider.alias),
            destination => destination,
        }
    }

    /// It and the providers that reach its cluster, the nearest first.
    fn fellows<'p>(&'p self, provider: &'p Provider) -> Vec<&'p Provider> {
        let mut fellows = vec![provider];
        let mut rest: Vec<_> = self.all.values().filter(|it| it.name != provider.name).collect();
        let mut next = 0;
        while let Some(known) = fellows.get(next).copied() {
            fellows.extend(rest.extract_if(.., |other| {
                known.connection.is_same(&other.connection)
                    || (known.is_sibling(other) && self.rival(known).is_none())
            }));
            next += 1;
        }
        fellows
    }

    fn cluster(
        &self,
        provider: &Provider,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Cluster, Keep> {
        let fellows = self.fellows(provider);
        let is_default = |it: &&Provider| it.alias == DEFAULT && self.rival(it).is_none();
        // The default providers are not sent elsewhere by what is said of an alias.
        let mut speaking =
            fellows.iter().filter(|it| provider.alias != DEFAULT || it.alias == DEFAULT);
        match speaking.find_map(|it| self.named_destination(it)) {
            Some(destination) if is_own_cluster(destination) => Ok(Cluster::Own),
            Some(destination) => Ok(Cluster::Other {
                destination: destination.clone(),
                alias: dns_label(self.title_of(destination).unwrap_or(&provider.alias)),
            }),
            None if fellows.iter().any(is_default) => Ok(Cluster::Own),
            None if self.sees_all && fellows.len() == self.all.len() => Ok(Cluster::Own),
            None => Err(self.unmapped(provider, diagnostics)),
        }
    }

    /// The providers of one cluster share its Applications, which are named after the first.
    fn title_of(&self, destination: &String) -> Option<&String> {
        let named = self.all.values().filter(|it| self.named_destination(it) == Some(destination));
        let titles = named.map(|provider| {
            let mut siblings = self.all.values().filter(|other| other.alias == provider.alias);
            let is_shared = siblings.all(|it| self.named_destination(it) == Some(destination));
            if is_shared { &provider.alias } else { &provider.name }
        });
        titles.min()
    }

    fn unmapped(&self, provider: &Provider, diagnostics: &mut Vec<Diagnostic>) -> Keep {
        let (name, other) = match self.rival(provider) {
            Some(rival) => (&provider.name, format!("another cluster than `{}`", rival.name)),
            None => (&provider.alias, "another cluster".to_owned()),
        };
        let way_forward = format!(
            "give --cluster {name}=in-cluster if it is Argo CD's own, or else --cluster {name}=NAME"
        );
        let message = format!(
            "the provider `{name}` may point at {other}, and its resources stay in Terraform"
        );
        if !diagnostics.iter().any(|earlier| earlier.message == message) {
            let mut warning = Diagnostic::warning(Code::SeveralClusters, message);
            warning.span = provider.header;
            diagnostics.push(warning.hint(&way_forward));
        }
        let whose = match provider.is_aliased {
            _ if *name == provider.name => "its provider",
            true => "its provider's alias",
            false => "the provider of",
        };
        Keep::new(format!("{whose} `{name}` may point at {other}"), way_forward)
    }
}
