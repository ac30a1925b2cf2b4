//! Each way to install a release works against an archive that is served on loopback.

mod action;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::harness::{Bench, Project, copy_tree, entries, http};
use crate::process::Run;

/// Where the mock forge has this repository.
const REPOSITORY: &str = "someone/tf2argo";

/// The files of a release, and the forge that serves them.
struct Release {
    server: String,
    version: String,
    target: String,
    folder: PathBuf,
}

pub fn run(bench: &Bench) -> Result<String> {
    bench.tools.install_for_packaging()?;
    let release = Release::publish(bench)?;
    let project = Project::new(bench, "tests/cases/crds-first")?;
    project.convert(&[])?;
    project.commit()?;
    lint(bench)?;
    binstall_finds_the_program(bench, &release)?;
    hooks_check_the_charts(bench, &release, &project)?;
    action::run(bench, &release, &project)?;
    script_installs_only_a_sound_archive(bench, &release)?;
    Ok("the script, both hooks and the action's steps ran a served release".into())
}

impl Release {
    fn publish(bench: &Bench) -> Result<Self> {
        let folder = bench.scratch.join("release");
        let system = if OS == "macos" { "apple-darwin" } else { "unknown-linux-musl" };
        let target = format!("{ARCH}-{system}");
        script(bench, "pack.sh").arg(&bench.tf2argo).arg(&target).arg(&folder).run()?;
        let mut checksums = bench.tools.command("sh");
        checksums.args(["-c", "sha256sum tf2argo-* > SHA256SUMS"]).current_dir(&folder).run()?;
        let version = script(bench, "version.sh").run()?.trim().to_owned();

        let places = [
            format!("/{REPOSITORY}/releases/download/v{version}/"),
            format!("/{REPOSITORY}/releases/latest/download/"),
        ];
        let served = folder.clone();
        let address = http::serve(move |request| {
            let name = places.iter().find_map(|place| request.target.strip_prefix(place))?;
            fs::read(served.join(name)).ok()
        })?;
        Ok(Self { server: format!("http://{address}"), version, target, folder })
    }

    fn url(&self) -> String {
        format!("{}/{REPOSITORY}", self.server)
    }
}

fn script(bench: &Bench, name: &str) -> Command {
    bench.tools.packaging_command(crate::root().join("packaging").join(name))
}

/// A git repository with what the action and the hooks use of this one.
fn checkout(bench: &Bench, name: &str) -> Result<PathBuf> {
    let folder = bench.scratch.join(name);
    for part in ["packaging", ".github"] {
        let copy = |from: &Path, to: &Path| fs::copy(from, to).map(drop);
        copy_tree(&crate::root().join(part), &folder.join(part), copy)?;
    }
    for file in ["Cargo.toml", "action.yml", ".pre-commit-hooks.yaml"] {
        fs::copy(crate::root().join(file), folder.join(file))?;
    }
    let commit = "git init && git add --all && git -c user.name=lab -c user.email=lab@lab.invalid \
                  commit --message=Release && git tag TAG";
    bench.tools.command("sh").args(["-c", commit]).current_dir(&folder).run()?;
    Ok(folder)
}

fn recipe(name: &str) -> Result<String> {
    Ok(fs::read_to_string(crate::root().join("examples/ci").join(name))?)
}

fn lint(bench: &Bench) -> Result<()> {
    let folder = checkout(bench, "linted")?;
    // By its path, actionlint reads the action too, and checks the recipe's inputs against it.
    let workflow = recipe("github-actions.yml")?.replace("OWNER/tf2argo@TAG", "./");
    fs::write(folder.join(".github/workflows/recipe.yml"), workflow)?;
    let linters = "actionlint && shellcheck packaging/*.sh packaging/*/*.sh";
    bench.tools.packaging_command("sh").args(["-c", linters]).current_dir(folder).run().map(drop)
}

/// Fills in the manifest's templates as cargo-binstall documents them.
fn binstall_finds_the_program(bench: &Bench, release: &Release) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let workspace: Value = serde_json::from_str(&cargo.current_dir(crate::root()).run()?)?;
    let mut packages = workspace["packages"].as_array().into_iter().flatten();
    let package = packages.find(|it| it["name"] == "tf2argo").context("no package")?;
    let filled = |key: &str| -> Result<String> {
        let template = package["metadata"]["binstall"][key].as_str().context(key.to_owned())?;
        Ok(template
            .replace("{ repo }", &release.url())
            .replace("{ name }", "tf2argo")
            .replace("{ bin }", "tf2argo")
            .replace("{ binary-ext }", "")
            .replace("{ archive-suffix }", ".tar.gz")
            .replace("{ version }", &release.version)
            .replace("{ target }", &release.target))
    };
    let mut unpack = bench.tools.packaging_command("sh");
    unpack.args(["-c", r#"curl --fail --silent "$0" | tar -tzf - "$1""#]);
    unpack.arg(filled("pkg-url")?).arg(filled("bin-dir")?).run().map(drop)
}

fn hooks_check_the_charts(bench: &Bench, release: &Release, project: &Project<'_>) -> Result<()> {
    let hooks = checkout(bench, "hooks")?;
    let settings = recipe("pre-commit-config.yaml")?
        .replace("https://github.com/OWNER/tf2argo", &hooks.to_string_lossy())
        + "      - id: tf2argo-check-installed\n";
    let settings_file = bench.scratch.join("pre-commit-config.yaml");
    fs::write(&settings_file, settings)?;
    let installed = bench.scratch.join("hook-bin");
    script(bench, "install.sh").args([&release.url(), "latest"]).arg(&installed).run()?;

    let verdicts = |word: &str| -> Result<usize> {
        let mut command = bench.tools.packaging_command("sh");
        command.args(["-c", r#"PATH=$0:$PATH pre-commit run --all-files --config "$1""#]);
        command.arg(&installed).arg(&settings_file).current_dir(&project.folder);
        command.env("PRE_COMMIT_HOME", bench.scratch.join("pre-commit"));
        let outcome = command.env("TF2ARGO_URL", release.url()).outcome("")?;
        Ok(outcome.stdout.matches(word).count())
    };
    ensure!(verdicts("...Passed")? == 2, "a hook did not pass on charts that are up to date");
    let addition = add_a_namespace(project)?;
    ensure!(verdicts("- exit code: 1")? == 2, "a hook did not fail on stale charts");
    Ok(fs::remove_file(addition)?)
}

fn add_a_namespace(project: &Project<'_>) -> Result<PathBuf> {
    let file = project.infra().join("added.tf");
    let namespace = "resource \"kubernetes_namespace_v1\" \"added\" {\n  metadata {\n    \
                     name = \"added\"\n  }\n}\n";
    fs::write(&file, namespace)?;
    Ok(file)
}

/// This damages the release, so it comes last.
fn script_installs_only_a_sound_archive(bench: &Bench, release: &Release) -> Result<()> {
    let install = |version: &str, folder: &Path| {
        script(bench, "install.sh").args([&release.url(), version]).arg(folder).outcome("")
    };
    let installed = bench.scratch.join("with space");
    install(&format!("v{}", release.version), &installed)?;
    let printed = Command::new(installed.join("tf2argo")).arg("--version").run()?;
    ensure!(printed.trim() == format!("tf2argo {}", release.version), "it printed {printed}");

    let refuses = |version: &str, cause: &str| {
        let folder = bench.scratch.join("refused");
        let outcome = install(version, &folder)?;
        let is_right = outcome.status == Some(1) && outcome.stderr.contains(cause);
        ensure!(is_right && !folder.exists(), "expected `{cause}`, not: {}", outcome.stderr);
        Ok(())
    };
    refuses("0.0.0", "cannot download")?;
    let files = entries(&release.folder)?;
    let archive = files.iter().find(|file| file.extension().is_some_and(|it| it == "gz"));
    fs::write(archive.context("no archive was packed")?, "damaged")?;
    refuses("latest", "checksum")
}
