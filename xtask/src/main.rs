//! Development tasks: `cargo xtask schema`.

mod schema;

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["schema"] => {
            let answer = Command::new("kubectl").args(["get", "--raw", "/openapi/v2"]).output()?;
            ensure!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
            let table = schema::table(&serde_json::from_slice(&answer.stdout)?)?;
            let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
            Ok(std::fs::write(root.join(schema::TABLE), table)?)
        }
        _ => bail!("usage: cargo xtask schema"),
    }
}
