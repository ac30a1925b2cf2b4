//! Starts Argo CD's controller and repository server beside a cluster.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::tools::OLDEST_ARGOCD;
use super::{Cluster, free_ports};

impl Cluster {
    /// With the settings of a stock installation.
    pub fn with_argocd(self) -> Result<Self> {
        self.install_argocd_objects()?;
        self.launch_argocd(Path::new("argocd"))
    }

    /// The same of the oldest version that is supported. As in a real cluster, the controller's
    /// image tells which it is.
    pub fn with_oldest_argocd(self) -> Result<Self> {
        self.install_argocd_objects()?;
        let name = "argocd-application-controller";
        let labels = json!({ "app.kubernetes.io/name": name });
        let container = json!({ "name": name, "image": format!("argocd:v{OLDEST_ARGOCD}") });
        let controller = json!({
            "metadata": { "name": name, "labels": labels },
            "spec": {
                "replicas": 0,
                "selector": { "matchLabels": labels },
                "template": { "metadata": { "labels": labels }, "spec": { "containers": [container] } },
            },
        });
        self.api().create("/apis/apps/v1/namespaces/argocd/statefulsets", &controller)?;
        let binary = self.tools.oldest_argocd()?;
        self.launch_argocd(&binary)
    }

    /// The controller has no flag that would keep its metrics port on loopback.
    fn launch_argocd(mut self, binary: &Path) -> Result<Self> {
        let [redis, repository, repository_metrics, controller_metrics] = free_ports()?;
        let mut cache = self.command("redis-server");
        cache.args(["--bind", "127.0.0.1", "--save", "", "--port", &redis.to_string()]);
        self.launch("redis", &mut cache)?;

        let redis = format!("--redis=127.0.0.1:{redis}");
        let mut server = self.argocd(binary, "argocd-repo-server")?;
        server.args([
            &redis,
            &format!("--port={repository}"),
            &format!("--metrics-port={repository_metrics}"),
            "--address=127.0.0.1",
            "--metrics-address=127.0.0.1",
            "--disable-tls",
            "--revision-cache-expiration=2s",
        ]);
        self.launch("repo-server", &mut server)?;

        let mut controller = self.argocd(binary, "argocd-application-controller")?;
        controller.args([
            &redis,
            &format!("--repo-server=127.0.0.1:{repository}"),
            &format!("--metrics-port={controller_metrics}"),
            "--namespace=argocd",
            "--repo-server-plaintext",
            "--persist-resource-health",
            "--app-resync=10",
            "--app-resync-jitter=0",
        ]);
        self.launch("argocd", &mut controller)?;
        Ok(self)
    }

    /// One binary holds all of Argo CD's programs.
    fn argocd(&self, binary: &Path, program: &str) -> Result<Command> {
        let mut command = self.command(binary);
        command.envs([
            ("ARGOCD_BINARY_NAME", program),
            ("ARGOCD_FAKE_IN_CLUSTER", "true"),
            ("ARGOCD_GPG_ENABLED", "false"),
            ("GRPC_ENABLE_TXT_SERVICE_CONFIG", "false"),
            ("HOSTNAME", "controller-0"),
        ]);
        for (name, folder) in [
            ("TMPDIR", "tmp"),
            ("ARGOCD_PLUGINSOCKFILEPATH", "tmp"),
            ("ARGOCD_TLS_DATA_PATH", "tls"),
            ("ARGOCD_SSH_DATA_PATH", "ssh"),
        ] {
            std::fs::create_dir_all(self.home.join(folder))?;
            command.env(name, self.home.join(folder));
        }
        Ok(command)
    }

    fn install_argocd_objects(&self) -> Result<()> {
        let api = self.api();
        for (kind, plural) in [("Application", "applications"), ("AppProject", "appprojects")] {
            let crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
            api.create(crds, &open_crd(kind, plural))?;
            self.wait_for(&format!("/apis/argoproj.io/v1alpha1/{plural}"))?;
        }
        api.create("/api/v1/namespaces", &json!({ "metadata": { "name": "argocd" } }))?;

        let named =
            |name| json!({ "name": name, "labels": { "app.kubernetes.io/part-of": "argocd" } });
        let exclusions = json!([
            { "apiGroups": ["", "discovery.k8s.io"], "kinds": ["Endpoints", "EndpointSlice"] },
            { "apiGroups": ["coordination.k8s.io"], "kinds": ["Lease"] },
        ]);
        let data = json!({ "resource.exclusions": exclusions.to_string() });
        let settings = json!({ "metadata": named("argocd-cm"), "data": data });
        api.create("/api/v1/namespaces/argocd/configmaps", &settings)?;
        let key = json!({ "server.secretkey": self.random_token()? });
        let secret = json!({ "metadata": named("argocd-secret"), "stringData": key });
        api.create("/api/v1/namespaces/argocd/secrets", &secret)?;
        let project = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": named("default"),
            "spec": {
                "sourceRepos": ["*"],
                "destinations": [{ "server": "*", "namespace": "*" }],
                "clusterResourceWhitelist": [{ "group": "*", "kind": "*" }],
            },
        });
        api.create("/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects", &project).map(drop)
    }
}

fn open_crd(kind: &str, plural: &str) -> Value {
    let schema = json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
    json!({
        "metadata": { "name": format!("{plural}.argoproj.io") },
        "spec": {
            "group": "argoproj.io", "scope": "Namespaced",
            "names": { "kind": kind, "plural": plural },
            "versions": [{
                "name": "v1alpha1", "served": true, "storage": true,
                "schema": { "openAPIV3Schema": schema },
            }],
        },
    })
}
