//! Blocking requests to an API server. Each way of not getting through is one line.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use http::{Method, Request, header};
use kube::client::{AuthError, Body};
use kube::config::{KubeConfigOptions, KubeconfigError};
use serde_json::Value as Json;
use tokio::runtime::Runtime;

use super::refusal::Refusal;
use crate::convert::argocd::FIELD_MANAGER;

const USER_AGENT: &str = concat!("tf2argo/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// A little more than an admission webhook may take.
const ANSWER_TIME: Duration = Duration::from_secs(40);
/// For a server that is too busy, or that runs out of time.
const ATTEMPTS: u64 = 4;

pub struct Client {
    inner: kube::Client,
    runtime: Runtime,
    pub server: String,
}

/// The ways to write an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    Create,
    Replace,
    Delete,
    Apply,
    MergePatch,
    StrategicPatch,
}

pub struct Accepted {
    pub body: Json,
    pub warnings: Vec<String>,
}

/// The server came to no verdict on a request, however often it was asked.
#[derive(Debug)]
pub struct Unanswered(String);

impl std::fmt::Display for Unanswered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unanswered {}

pub type Answer = Result<Accepted, Refusal>;

impl Client {
    /// By the usual rules for a kubeconfig. Nothing is sent yet.
    pub fn new(context: Option<&str>) -> Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let options =
            KubeConfigOptions { context: context.map(str::to_owned), ..Default::default() };
        let config = runtime.block_on(kube::Config::from_kubeconfig(&options));
        let mut config = config.map_err(|error| anyhow!(unusable_kubeconfig(&error)))?;
        config.connect_timeout = Some(CONNECT_TIME);
        config.default_retry = false;
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let inner = runtime.block_on(async { kube::Client::try_from(config) });
        Ok(Self { inner: inner.map_err(|error| no_way_to(&server, &error))?, runtime, server })
    }

    /// `None` if there is no such thing.
    pub fn get(&self, path: &str) -> Result<Option<Json>> {
        match self.try_get(path)? {
            Ok(accepted) => Ok(Some(accepted.body)),
            Err(refusal) if refusal.code == 404 => Ok(None),
            Err(refusal) => Err(self.refused(&refusal)),
        }
    }

    pub fn try_get(&self, path: &str) -> Result<Answer> {
        self.send(&Method::GET, path, "application/json", &[])
    }

    /// The server does all but store the result.
    pub fn dry_run(&self, how: Write, path: &str, body: &Json) -> Result<Answer> {
        let force = if how == Write::Apply { "&force=true" } else { "" };
        let query = format!("?dryRun=All&fieldManager={FIELD_MANAGER}{force}");
        match self.write_to(how, &format!("{path}{query}"), body)? {
            Err(refusal) if refusal.is_about_permission() => {
                bail!("{}, and a dry run needs the right to write", self.refused(&refusal))
            }
            answer => Ok(answer),
        }
    }

    /// False if the object has changed or gone since it was read.
    pub fn write(&self, how: Write, path: &str, body: &Json) -> Result<bool> {
        match self.write_to(how, &format!("{path}?fieldManager=tf2argo"), body)? {
            Ok(_) => Ok(true),
            Err(refusal) if [404, 409].contains(&refusal.code) => Ok(false),
            Err(refusal) => Err(self.refused(&refusal)),
        }
    }

    pub fn refused(&self, refusal: &Refusal) -> anyhow::Error {
        anyhow!("{} answered {}: {}", self.server, refusal.code, refusal.describe(false))
    }

    fn write_to(&self, how: Write, path: &str, body: &Json) -> Result<Answer> {
        let (method, media_type) = match how {
            Write::Create => (Method::POST, "application/json"),
            Write::Replace => (Method::PUT, "application/json"),
            Write::Delete => (Method::DELETE, "application/json"),
            Write::Apply => (Method::PATCH, "application/apply-patch+yaml"),
            Write::MergePatch => (Method::PATCH, "application/merge-patch+json"),
            Write::StrategicPatch => (Method::PATCH, "application/strategic-merge-patch+json"),
        };
        self.send(&method, path, media_type, body.to_string().as_bytes())
    }

    fn send(&self, method: &Method, path: &str, media_type: &str, body: &[u8]) -> Result<Answer> {
        let server = &self.server;
        let mut attempt = 0;
        let (head, bytes) = loop {
            attempt += 1;
            let request = Request::builder().method(method).uri(path);
            let request = request.header(header::CONTENT_TYPE, media_type);
            let request = request.header(header::USER_AGENT, USER_AGENT);
            let request = request.body(Body::from(body.to_vec()))?;
            let exchange = async {
                let (head, body) = self.inner.send(request).await?.into_parts();
                Ok((head, body.collect_bytes().await?))
            };
            let in_time =
                self.runtime.block_on(async { tokio::time::timeout(ANSWER_TIME, exchange).await });
            let delay = match in_time {
                Ok(exchanged) => {
                    let (head, bytes) = exchanged.map_err(|error| no_way_to(server, &error))?;
                    if head.status.is_success()
                        || !Refusal::of(head.status.as_u16(), &bytes).is_passing()
                    {
                        break (head, bytes);
                    }
                    format!("was too busy or timed out (status {})", head.status.as_u16())
                }
                Err(_) => format!("gave no answer in {} s", ANSWER_TIME.as_secs()),
            };
            ensure!(
                attempt < ATTEMPTS,
                Unanswered(format!("{server} {delay}, {ATTEMPTS} times over; run this again"))
            );
            std::thread::sleep(Duration::from_secs(attempt));
        };
        ensure!(head.status != 401, "{server} does not accept your credentials; log in again");
        if !head.status.is_success() {
            return Ok(Err(Refusal::of(head.status.as_u16(), &bytes)));
        }
        let body = serde_json::from_slice(&bytes)
            .map_err(|_| anyhow!("{server} does not answer as Kubernetes does"))?;
        let warnings = head.headers.get_all(header::WARNING).iter().filter_map(|warning| {
            serde_json::from_str(warning.to_str().ok()?.strip_prefix("299 - ")?).ok()
        });
        Ok(Ok(Accepted { body, warnings: warnings.collect() }))
    }
}

fn unusable_kubeconfig(error: &KubeconfigError) -> String {
    match error {
        KubeconfigError::FindPath => "there is no kubeconfig; set KUBECONFIG".to_owned(),
        KubeconfigError::ReadConfig(cause, path) => {
            format!("cannot read the kubeconfig {}: {cause}; set KUBECONFIG", path.display())
        }
        KubeconfigError::CurrentContextNotSet => {
            "no kubeconfig has a current context; set KUBECONFIG or pass --context".to_owned()
        }
        KubeconfigError::LoadContext(name) => {
            format!("the kubeconfig has no context `{name}`; see `kubectl config get-contexts`")
        }
        // The parser would quote the file, which holds credentials.
        KubeconfigError::Parse(_) => {
            "the kubeconfig is not valid; see `kubectl config view`".to_owned()
        }
        _ => format!("cannot use the kubeconfig: {error}"),
    }
}

fn no_way_to(server: &str, error: &kube::Error) -> anyhow::Error {
    let first: &dyn std::error::Error = error;
    let causes: Vec<_> = std::iter::successors(Some(first), |error| error.source()).collect();
    let Some(login) = causes.iter().find_map(|cause| cause.downcast_ref::<AuthError>()) else {
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        return anyhow!("cannot reach {server}: {cause}; check the network and --context");
    };
    // A plugin's command line and standard output may hold a token.
    let problem = match login {
        AuthError::AuthExecStart(cause) => format!("its exec plugin does not start: {cause}"),
        AuthError::AuthExecRun { out, .. } => format!("its exec plugin ended with {}", out.status),
        AuthError::ReadTokenFile(..) => login.to_string(),
        _ => "it gives no usable credentials".to_owned(),
    };
    anyhow!("cannot log in to {server} with the kubeconfig: {problem}; try `kubectl version`")
}
