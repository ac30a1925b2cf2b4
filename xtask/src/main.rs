//! Development tasks: `cargo xtask schema` and `cargo xtask provider-schema`.

mod provider_schema;
mod schema;

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["schema"] => {
            let answer = Command::new("kubectl").args(["get", "--raw", "/openapi/v2"]).output()?;
            ensure!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
            let table = schema::table(&serde_json::from_slice(&answer.stdout)?)?;
            Ok(std::fs::write(root.join(schema::TABLE), table)?)
        }
        ["provider-schema"] => {
            Ok(std::fs::write(root.join(provider_schema::TABLE), provider_schema::table()?)?)
        }
        _ => bail!("usage: cargo xtask schema | provider-schema"),
    }
}
