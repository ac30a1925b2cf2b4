//! The committed tables are what their generators give.

use anyhow::{Result, ensure};

use crate::harness::Bench;
use crate::{provider_schema, schema};

pub fn run(bench: &Bench) -> Result<String> {
    let tables = [
        ("schema", schema::TABLE, schema::table(&bench.cluster("cluster")?)?),
        ("provider-schema", provider_schema::TABLE, provider_schema::table(&bench.tools)?),
    ];
    for (task, path, fresh) in &tables {
        let committed = std::fs::read_to_string(crate::root().join(path))?;
        ensure!(committed == *fresh, "{path} is stale: run `cargo xtask {task}`");
    }
    Ok(format!("{} tables are fresh", tables.len()))
}
