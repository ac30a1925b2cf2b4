//! The steps of the GitHub Action, against a mock of the comments' API.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{REPOSITORY, Release, add_a_namespace};
use crate::harness::{Bench, Project, http};
use crate::process::Run;

const BOT: &str = "github-actions[bot]";
const PAGE: usize = 100;

pub fn run(bench: &Bench, release: &Release, project: &Project<'_>) -> Result<()> {
    // More than a page of another job's comments, and a person's copy of this job's first line.
    let mut others = vec![comment(0, "someone", "<!-- tf2argo ci/review/gitops -->\nQuoted")];
    others.extend((1..=PAGE).map(|id| comment(id, BOT, "Another job's report")));
    let comments = Arc::new(Mutex::new(others.clone()));
    let stored = Arc::clone(&comments);
    let api = http::serve(move |request| {
        let mut comments = stored.lock().unwrap_or_else(PoisonError::into_inner);
        answer(request, &mut comments).map(|body| body.to_string().into_bytes())
    })?;
    let job = Job { bench, release, project, api: format!("http://{api}") };
    let own_comments = || -> Result<Vec<String>> {
        let comments = comments.lock().unwrap_or_else(PoisonError::into_inner);
        let own = comments.strip_prefix(&others[..]).context("another's comment was edited")?;
        Ok(own.iter().map(|comment| comment["body"].to_string()).collect())
    };

    let addition = add_a_namespace(project)?;
    project.commit()?;
    ensure!(job.run("review", "dangerous")? == Some(1), "stale charts passed");
    project.convert(&[])?;
    ensure!(job.run("review", "dangerous")? == Some(0), "a harmless change failed");
    let own = own_comments()?;
    ensure!(own.len() == 1 && own[0].contains("1 added"), "after two runs: {own:?}");

    fs::remove_file(addition)?;
    project.convert(&[])?;
    project.commit()?;
    ensure!(job.run("review", "dangerous")? == Some(1), "a Namespace's deletion passed");
    ensure!(job.run("second", "never")? == Some(0), "`fail-on: never` failed");
    let own = own_comments()?;
    let are_current = own.iter().all(|text| text.contains("1 removed"));
    ensure!(own.len() == 2 && are_current, "after two jobs: {own:?}");
    Ok(())
}

struct Job<'a> {
    bench: &'a Bench,
    release: &'a Release,
    project: &'a Project<'a>,
    api: String,
}

impl Job<'_> {
    /// Runs the steps as a runner would, and gives the exit status of the review.
    fn run(&self, name: &str, fail_on: &str) -> Result<Option<i32>> {
        let temporary = tempfile::tempdir_in(&self.bench.scratch)?;
        let file = |name: &str| temporary.path().join(name);
        let step = |script: &str| {
            let mut command = self.bench.tools.packaging_command("sh");
            command.args(["-c", r#"PATH=$(cat "$GITHUB_PATH"):$PATH "$0""#]);
            command.arg(crate::root().join("packaging/action").join(script));
            command.current_dir(&self.project.folder).env("RUNNER_TEMP", temporary.path());
            for variable in ["GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"] {
                command.env(variable, file(variable));
            }
            command.envs([
                ("ACTION_REPOSITORY", REPOSITORY),
                ("GITHUB_API_URL", &self.api),
                ("GITHUB_JOB", name),
                ("GITHUB_REPOSITORY", "team/infra"),
                ("GITHUB_SERVER_URL", &self.release.server),
                ("GITHUB_WORKFLOW", "ci"),
                ("INPUT_AUTHOR", BOT),
                ("INPUT_BASE", "HEAD^1"),
                ("INPUT_FAIL_ON", fail_on),
                ("INPUT_OUT", "gitops"),
                ("INPUT_TOKEN", "made-up"),
                ("INPUT_URL", ""),
                ("INPUT_VERSION", ""),
                ("PULL_REQUEST", "7"),
            ]);
            command
        };
        fs::write(file("GITHUB_PATH"), "")?;
        step("install.sh").run()?;
        let status = step("review.sh").outcome("")?.status;
        let outputs = fs::read_to_string(file("GITHUB_OUTPUT"))?;
        let review = Path::new(outputs.trim().strip_prefix("review=").context("no output")?);
        let is_summarised = fs::read(review)? == fs::read(file("GITHUB_STEP_SUMMARY"))?;
        ensure!(is_summarised, "the job's summary is not the review");
        step("comment.sh").env("REVIEW", review).run()?;
        Ok(status)
    }
}

fn comment(id: usize, author: &str, body: &str) -> Value {
    json!({ "id": id, "user": { "login": author }, "body": body })
}

fn answer(request: &http::Request, comments: &mut Vec<Value>) -> Option<Value> {
    request.headers.iter().find(|header| *header == "Authorization: Bearer made-up")?;
    let target = request.target.strip_prefix("/repos/team/infra/issues/")?;
    if request.method == "GET" {
        let page = target.strip_prefix(&format!("7/comments?per_page={PAGE}&page="))?;
        let page = page.parse::<usize>().ok()?.checked_sub(1)?;
        return Some(json!(comments.chunks(PAGE).nth(page).unwrap_or_default()));
    }
    let sent: Value = serde_json::from_slice(&request.body).ok()?;
    let body = sent["body"].as_str()?;
    match (request.method.as_str(), target) {
        ("POST", "7/comments") => comments.push(comment(comments.len(), BOT, body)),
        ("PATCH", _) => {
            let id: usize = target.strip_prefix("comments/")?.parse().ok()?;
            comments.get_mut(id)?["body"] = body.into();
        }
        _ => return None,
    }
    Some(json!({}))
}
