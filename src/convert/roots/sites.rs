//! Which roots are for the same cluster.

use super::{Node, RootId};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::IdSlice;
use crate::base::sorted::SortedMap;

type Clues = SortedMap<String, String>;

/// The roots with no `cluster` setting, in groups that their providers plainly tell apart.
#[derive(Debug)]
pub struct Sites<'a> {
    nodes: &'a IdSlice<RootId, Node>,
    /// The first root of each group.
    groups: Vec<RootId>,
}

impl<'a> Sites<'a> {
    pub fn of(nodes: &'a IdSlice<RootId, Node>) -> Self {
        let mut groups: Vec<RootId> = Vec::new();
        for (id, node) in nodes.iter_enumerated() {
            let clues = &node.facts.clues;
            if node.cluster.is_some() || clues.is_empty() {
                continue;
            }
            if groups.iter().all(|first| differ(&nodes[*first].facts.clues, clues)) {
                groups.push(id);
            }
        }
        Self { nodes, groups }
    }

    /// In doubt they do, since that only keeps more in Terraform and finds more duplicates.
    pub fn may_share(&self, one: RootId, other: RootId) -> bool {
        let one = &self.nodes[one];
        let other = &self.nodes[other];
        match (&one.cluster, &other.cluster) {
            (None, None) => !differ(&one.facts.clues, &other.facts.clues),
            (one, other) => one == other,
        }
    }

    /// Whether it is open which cluster a root is for, as there are several and it names none.
    pub fn is_open(&self, root: RootId) -> bool {
        self.groups.len() > 1 && self.nodes[root].cluster.is_none()
    }

    /// Its `cluster`, or else the path of the first root of its group.
    pub fn name_of(&self, root: RootId) -> String {
        let node = &self.nodes[root];
        let first = self.groups.iter().find(|first| self.may_share(**first, root));
        let of_group = || first.map(|first| format!("./{}", self.nodes[*first].path));
        node.cluster.clone().or_else(of_group).unwrap_or_default()
    }

    /// It shows no provider's argument, since one may come from outside git.
    pub fn warning(&self) -> Option<Diagnostic> {
        let [first, second, ..] = self.groups[..] else { return None };
        let first = &self.nodes[first].path;
        let second = &self.nodes[second].path;
        let message = format!(
            "the roots point at {} clusters or more: `{first}` at one, and `{second}` at another. \
             Roots that differ so hold nothing for one another, and get no common root Application",
            self.groups.len()
        );
        let hint = format!(
            "name each root's cluster in tf2argo.toml, the same name for the same cluster; a \
             folder stands for all its roots:\n  [roots.{}]\n  cluster = \"NAME\"",
            serde_json::Value::from(first.as_str())
        );
        Some(Diagnostic::warning(Code::SeveralClusters, message).hint(hint))
    }
}

fn differ(one: &Clues, other: &Clues) -> bool {
    /// Many files can hold one cluster, so the file counts only where nothing else is given.
    const WEAK: &str = "config_path";
    let mut shared = one.iter().filter_map(|(key, value)| Some((key, value, other.get(key)?)));
    let is_all = one.len() == 1 && other.len() == 1;
    shared.any(|(key, one, other)| one != other && (is_all || key != WEAK))
}
