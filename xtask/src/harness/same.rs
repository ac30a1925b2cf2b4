//! The first promise: Argo CD builds the cluster that Terraform would have built.

use anyhow::Result;

use super::objects::Objects;
use super::{Bench, Project, assert_same, assert_waves, charts};
use super::{live_objects, settled_applications};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    /// With the generated patch, which makes waves between Applications wait.
    Strict,
    /// Without it: retries alone must get there.
    Stock,
}

/// Converted projects that share a pair of clusters, and so must not name the same object.
pub struct Comparison<'a> {
    pub projects: Vec<Project<'a>>,
    pub ordering: Ordering,
    /// For `terraform apply`.
    pub flags: &'a [&'a str],
}

impl<'a> Comparison<'a> {
    /// Converts each of these folders of `tests/cases/`.
    pub fn of(bench: &'a Bench, cases: &[&str]) -> Result<Self> {
        let convert = |case| {
            let project = Project::new(bench, &format!("tests/cases/{case}"))?;
            project.convert(&[])?;
            Ok(project)
        };
        let projects = cases.iter().map(convert).collect::<Result<_>>()?;
        Ok(Self { projects, ordering: Ordering::Strict, flags: &[] })
    }

    pub fn run(&self, bench: &Bench) -> Result<String> {
        let expected = {
            let cluster = bench.cluster("by-terraform")?;
            for project in &self.projects {
                project.apply(&cluster, self.flags)?;
            }
            without_helms_label(live_objects(&cluster)?)
        };
        assert_same(&expected, &without_helms_label(sync(bench, &self.projects, self.ordering)?))?;
        Ok(format!("{} objects are the same", expected.len()))
    }
}

/// Helm labels a Namespace that it creates with its name. Argo CD could only by owning the
/// Namespace, and would then strip its other labels.
fn without_helms_label(mut objects: Objects) -> Objects {
    for namespace in objects.values_mut().filter(|object| object["kind"] == "Namespace") {
        let name = namespace["metadata"]["name"].clone();
        if let Some(labels) = namespace["metadata"]["labels"].as_object_mut() {
            labels.retain(|key, value| key != "name" || *value != name);
        }
    }
    objects
}

/// Commits converted projects, and gives what Argo CD builds from them in a new cluster.
pub fn sync(bench: &Bench, projects: &[Project<'_>], ordering: Ordering) -> Result<Objects> {
    for project in projects {
        project.commit()?;
        for chart in project.charts()? {
            charts::assert_helms_agree(&bench.tools, &chart)?;
        }
    }
    let cluster = bench.cluster("by-argocd")?.with_argocd()?;
    for project in projects {
        if ordering == Ordering::Strict {
            project.patch_argocd(&cluster)?;
        }
        project.apply_root(&cluster)?;
    }
    let applications = settled_applications(&cluster)?;
    let objects = live_objects(&cluster)?;
    assert_waves(&applications, &objects)?;
    Ok(objects)
}
