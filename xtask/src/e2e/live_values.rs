//! A chart equals its Terraform as a function: with any values, it renders what a conversion with
//! those values as constants does.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use crate::harness::{
    AWKWARD, Bench, Draw, Helm, Project, first_difference, read_objects, rendered_objects,
};
use crate::process::Run;

const CASES: [(&str, u64); 4] = [
    ("tests/cases/formulas", 28),
    ("tests/cases/live-values", 6),
    ("examples/quickstart/terraform", 4),
    ("examples/platform/terraform", 8),
];

pub fn run(bench: &Bench) -> Result<String> {
    let mut alike = 0;
    let mut refused = 0;
    for (case, draws) in CASES {
        let project = Project::new(bench, case)?;
        project.convert(&[])?;
        let readme = fs::read_to_string(project.gitops().join("README.md"))?;
        let fixed = readme
            .split("## Fixed variables")
            .nth(1)
            .and_then(|rest| rest.split("\n## ").next())
            .unwrap_or_default();
        let wrongly_fixed: Vec<&str> = fixed
            .lines()
            .filter(|row| row.starts_with("| `") && !row.starts_with("| `fixed_"))
            .collect();
        ensure!(wrongly_fixed.is_empty(), "{case} has fixed variables: {wrongly_fixed:#?}");
        lint(bench, &project)?;
        let knobs = Knobs::of(bench, &project)?;
        let mut valid = 0;
        for seed in 0..draws {
            let (values, is_wild) = knobs.draw(seed);
            let outcome = compare(bench, &project, &knobs, &values, is_wild);
            if outcome
                .with_context(|| format!("{case}, seed {seed}, with {}", Value::from(values)))?
            {
                valid += 1
            } else {
                refused += 1
            }
        }
        ensure!(valid * 2 >= draws, "only {valid} of {draws} draws for {case} were compared");
        alike += valid;
        fs::remove_dir_all(&project.folder)?;
    }
    Ok(format!(
        "{alike} draws alike on Helm 3 and 4; {refused} refused by the schema or by Terraform's rules"
    ))
}

pub fn lint(bench: &Bench, project: &Project<'_>) -> Result<()> {
    let charts =
        [project.charts()?, ["apps", "bootstrap"].map(|chart| project.gitops().join(chart)).into()]
            .concat();
    Helm::BOTH.iter().try_for_each(|helm| {
        helm.command(bench).args(["lint", "--strict"]).args(&charts).run().map(drop)
    })
}

/// Each live variable's schema, by the chart in which it is set.
struct Knobs {
    charts: BTreeMap<PathBuf, Map<String, Value>>,
    own: Value,
}

impl Knobs {
    fn of(bench: &Bench, project: &Project<'_>) -> Result<Self> {
        let properties = |chart: &Path| -> Result<Map<String, Value>> {
            let schema: Value =
                serde_json::from_slice(&fs::read(chart.join("values.schema.json"))?)?;
            schema["properties"].as_object().cloned().context("a schema has no properties")
        };
        let apps = project.gitops().join("apps");
        let shared = properties(&apps)?;
        let mut charts = BTreeMap::new();
        for chart in project.charts()? {
            if !chart.join("values.schema.json").exists() {
                continue;
            }
            // Its copies of the shared values stay as they are: the root must replace them. A table
            // of module calls is no variable.
            let own = properties(&chart)?.into_iter().filter(|(name, schema)| {
                !shared.contains_key(name) && schema["title"] != "Module calls"
            });
            charts.insert(chart, own.collect());
        }
        let own = read_values(bench, &apps)?["tf2argo"].clone();
        charts.insert(apps, shared);
        Ok(Self { charts, own })
    }

    /// In every fourth draw one variable gets what its schema may well refuse.
    fn draw(&self, seed: u64) -> (Map<String, Value>, bool) {
        let mut draw = Draw(seed);
        let schemas = self.charts.values().flatten();
        let counts = |name: &str| if name == "shards" { 3 } else { i64::MAX };
        let mut values: Map<_, _> = schemas
            .map(|(name, schema)| (name.clone(), draw.fitting(schema, counts(name))))
            .collect();
        let is_wild = seed % 4 == 3;
        if is_wild {
            let name = draw.one(&values.keys().cloned().collect::<Vec<_>>());
            values[&name] = match &values[&name] {
                Value::String(_) if draw.below(3) > 0 => draw.one(AWKWARD).into(),
                Value::Number(_) => {
                    draw.one(&[json!(1.5), json!(0.000_000_1), json!(9_007_199_254_740_993_i64)])
                }
                _ => Value::Null,
            };
        }
        (values, is_wild)
    }

    fn set(&self, bench: &Bench, values: &Map<String, Value>) -> Result<()> {
        for (chart, names) in &self.charts {
            let mut file = read_values(bench, chart)?;
            file.extend(names.keys().map(|name| (name.clone(), values[name].clone())));
            file.extend(chart.ends_with("apps").then(|| ("tf2argo".to_owned(), self.own.clone())));
            fs::write(chart.join("values.yaml"), Value::from(file).to_string())?;
        }
        Ok(())
    }
}

fn read_values(bench: &Bench, chart: &Path) -> Result<Map<String, Value>> {
    let text = fs::read_to_string(chart.join("values.yaml"))?;
    if let Ok(json) = serde_json::from_str(&text) {
        return Ok(json);
    }
    let wrapped = format!(
        "apiVersion: v1\nkind: Values\nmetadata: {{name: a}}\nvalues:\n  {}",
        text.replace('\n', "\n  ")
    );
    read_objects(bench, &wrapped)?[0]["values"]
        .as_object()
        .cloned()
        .context("values.yaml holds no map")
}

/// Says whether the values were valid, and so compared.
fn compare(
    bench: &Bench,
    project: &Project<'_>,
    knobs: &Knobs,
    values: &Map<String, Value>,
    is_wild: bool,
) -> Result<bool> {
    let Some(expected) = with_constants(bench, project, values)? else { return Ok(false) };
    knobs.set(bench, values)?;
    for helm in Helm::BOTH {
        match rendered_objects(bench, helm, &project.folder, "root.yaml") {
            Err(error)
                if is_wild && format!("{error:#}").contains("specifications of the schema") =>
            {
                return Ok(false);
            }
            actual => {
                if let Some(difference) = first_difference(&expected, &actual?) {
                    bail!("Helm {helm:?}: {difference}");
                }
            }
        }
    }
    Ok(true)
}

/// The objects of the configuration as a module, called with these arguments. `None` if they are
/// not valid for it.
pub fn with_constants(
    bench: &Bench,
    project: &Project<'_>,
    values: &Map<String, Value>,
) -> Result<Option<BTreeMap<String, Value>>> {
    let folder = project.folder.join("constants");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(folder.join("caller"))?;
    fs::write(folder.join("caller/values.json"), Value::from(values.clone()).to_string())?;
    let arguments = values
        .keys()
        .flat_map(|name| [name, " = local.values[\"", name, "\"]\n"])
        .collect::<String>();
    let call = format!(
        "locals {{ values = jsondecode(file(\"values.json\")) }}\nmodule \"it\" {{\nsource = \"../../infra\"\n{arguments}}}\n"
    );
    fs::write(folder.join("caller/main.tf"), call)?;
    let mut convert = bench.tools.command(&bench.tf2argo);
    convert.current_dir(&folder).args([
        "convert",
        "caller",
        "-o",
        "gitops",
        "--repo-url=file:///none",
        "--repo-path=gitops",
    ]);
    match convert.outcome("")? {
        outcome if outcome.status == Some(0) => {
            rendered_objects(bench, Helm::Three, &folder, "root.yaml").map(Some)
        }
        outcome if outcome.status == Some(1) => Ok(None),
        outcome => bail!("convert failed: {}", outcome.stderr),
    }
}
