//! Starts etcd, the API server and the controllers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::stand_in::StandIn;
use super::{Api, Tools, free_ports};
use crate::process::{Run, Running, eventually};

/// A new, empty cluster. It stops when this is dropped.
pub struct Cluster {
    pub(super) tools: Tools,
    /// Holds its data, its kubeconfig and a log for each program.
    pub(super) home: PathBuf,
    stand_in: Option<StandIn>,
    programs: Vec<Running>,
}

impl Cluster {
    pub fn start(tools: &Tools, home: &Path) -> Result<Self> {
        fs::create_dir_all(home)?;
        let tools = tools.clone();
        let home = home.to_owned();
        let mut cluster = Self { tools, home, stand_in: None, programs: Vec::new() };
        let [etcd, peer, port] = free_ports()?;
        cluster.write_settings(port)?;
        cluster.start_etcd(etcd, peer)?;
        cluster.start_api_server(etcd, port)?;
        cluster.start_controllers()?;
        Ok(cluster)
    }

    /// A program that acts on this cluster as its administrator.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.tools.command(program);
        let files = [
            ("KUBECONFIG", "admin.kubeconfig"),
            ("KUBE_CONFIG_PATH", "admin.kubeconfig"),
            ("KUBECACHEDIR", "kube-cache"),
            ("HELM_CACHE_HOME", "helm"),
            ("HELM_CONFIG_HOME", "helm"),
        ];
        command.envs(files.map(|(name, file)| (name, self.home.join(file))));
        command.current_dir(&self.home);
        command
    }

    pub fn api(&self) -> Api {
        Api { socket: self.home.join("api.sock") }
    }

    /// The audit event of each write that the administrator has made, dry runs aside.
    pub fn writes(&self) -> Result<Vec<Value>> {
        let log = fs::read_to_string(self.home.join("audit.log"))?;
        // The server may be in the middle of the last line.
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let mut events = lines.map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        events.retain(|event| {
            let holds = |field: &Value, word| field.as_str().is_some_and(|it| it.contains(word));
            event["responseStatus"]["code"].as_u64().is_some_and(|code| code < 300)
                && !holds(&event["requestURI"], "dryRun")
                && !holds(&event["objectRef"]["resource"], "reviews")
        });
        Ok(events)
    }

    pub(super) fn launch(&mut self, name: &str, command: &mut Command) -> Result<()> {
        let log = self.home.join(format!("{name}.log"));
        self.programs.push(Running::logging_to(&log, command)?);
        Ok(())
    }

    pub(super) fn wait_for(&self, path: &str) -> Result<()> {
        eventually(90, || self.api().get(path)).map(drop)
    }

    pub(super) fn random_token(&self) -> Result<String> {
        Ok(self.command("openssl").args(["rand", "-hex", "16"]).run()?.trim().to_owned())
    }

    fn write_settings(&self, port: u16) -> Result<()> {
        let write = |name: &str, text: String| fs::write(self.home.join(name), text);
        let mut tokens = Vec::new();
        for user in ["admin", "system"] {
            let token = self.random_token()?;
            tokens.push(format!("{token},{user},{user},system:masters\n"));
            let server = json!({
                "server": format!("https://127.0.0.1:{port}"),
                "certificate-authority": self.home.join("certs/apiserver.crt"),
            });
            let kubeconfig = json!({
                "apiVersion": "v1", "kind": "Config", "current-context": "lab",
                "clusters": [{ "name": "lab", "cluster": server }],
                "users": [{ "name": "lab", "user": { "token": token } }],
                "contexts": [{ "name": "lab", "context": { "cluster": "lab", "user": "lab" } }],
            });
            write(&format!("{user}.kubeconfig"), kubeconfig.to_string())?;
        }
        write("tokens.csv", tokens.concat())?;
        let verbs = ["create", "update", "patch", "delete", "deletecollection"];
        let policy = json!({
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
            "rules": [{ "level": "Metadata", "users": ["admin"], "verbs": verbs }],
        });
        write("audit.json", policy.to_string())?;
        self.command("openssl").args(["genrsa", "-out", "accounts.key", "2048"]).run().map(drop)
    }

    fn start_etcd(&mut self, client: u16, peer: u16) -> Result<()> {
        let [client, peer] = [client, peer].map(|port| format!("http://127.0.0.1:{port}"));
        let mut etcd = self.command("etcd");
        etcd.args(["--data-dir=etcd", "--unsafe-no-fsync"]).args([
            format!("--listen-client-urls={client}"),
            format!("--advertise-client-urls={client}"),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=default={peer}"),
        ]);
        self.launch("etcd", &mut etcd)
    }

    fn start_api_server(&mut self, etcd: u16, port: u16) -> Result<()> {
        let mut server = self.command("kube-apiserver");
        server.args([
            &format!("--etcd-servers=http://127.0.0.1:{etcd}"),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certs",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://lab.invalid",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--allow-privileged",
            "--audit-policy-file=audit.json",
            "--audit-log-path=audit.log",
            "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
        ]);
        self.launch("apiserver", &mut server)?;
        eventually(90, || self.command("kubectl").args(["get", "--raw=/readyz"]).run())
            .context("the API server did not start")?;
        let mut proxy = self.command("kubectl");
        proxy.args(["proxy", "--kubeconfig=system.kubeconfig", "--unix-socket=api.sock"]);
        self.launch("proxy", &mut proxy)?;
        self.wait_for("/version")
    }

    fn start_controllers(&mut self) -> Result<()> {
        let mut controllers = self.command("kube-controller-manager");
        controllers.args([
            "--kubeconfig=system.kubeconfig",
            "--secure-port=0",
            "--leader-elect=false",
            "--service-account-private-key-file=accounts.key",
            "--root-ca-file=certs/apiserver.crt",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            // The stand-in binds claims.
            "--controllers=*,-persistentvolume-binder-controller",
        ]);
        self.launch("controllers", &mut controllers)?;
        self.stand_in = Some(StandIn::start(self.api()));
        self.wait_for("/api/v1/namespaces/default/serviceaccounts/default")
    }
}
