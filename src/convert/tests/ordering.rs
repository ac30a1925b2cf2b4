//! Waves and Applications.

use super::{object, release, run, run_with};
use crate::convert::plan::Split;

fn deployment(label: &str, pod: &str, meta: &str) -> String {
    let labels = format!("{{ app = \"{label}\" }}");
    let template = format!(
        "{{ metadata = {{ labels = {labels} }}, spec = {{ containers = [{{ name = \"a\" }}], {pod} }} }}"
    );
    object(
        label,
        "apps/v1/Deployment",
        &format!("spec = {{ selector = {{ matchLabels = {labels} }}, template = {template} }}"),
        meta,
    )
}

fn crd() -> String {
    let version = "{ name = \"v1\", served = true, storage = true, schema = { openAPIV3Schema = { type = \"object\", x-kubernetes-preserve-unknown-fields = true } } }";
    let spec = format!(
        "spec = {{ group = \"a.io\", scope = \"Namespaced\", names = {{ kind = \"A\", plural = \"as\" }}, versions = [{version}] }}"
    );
    object("crd", "apiextensions.k8s.io/v1/CustomResourceDefinition", &spec, "")
}

fn after(labels: &str) -> String {
    format!("depends_on = [{labels}]")
}

#[track_caller]
fn check(blocks: &[String], expected: &[(&str, i64)]) {
    let converted = run(&blocks.concat());
    assert_eq!(
        expected.iter().map(|(label, _)| (*label, converted.place(label).1)).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn kubernetes_own_order_needs_no_reference() {
    let autoscaler =
        "spec = { maxReplicas = 2, scaleTargetRef = { kind = \"Deployment\", name = \"app\" } }";
    let blocks = [
        object("hpa", "autoscaling/v2/HorizontalPodAutoscaler", autoscaler, ""),
        object("custom", "a.io/v1/A", "spec = {}", ""),
        deployment("app", "serviceAccountName = \"account\"", ""),
        object("account", "ServiceAccount", "", ""),
        crd(),
        object("web", "Namespace", "", ""),
    ];
    check(
        &blocks,
        &[("web", 0), ("crd", 0), ("custom", 1), ("account", 1), ("app", 2), ("hpa", 3)],
    );
}

#[test]
fn an_order_through_what_stays_is_kept_with_a_warning() {
    let sleep = "resource \"time_sleep\" \"s\" { depends_on = [kubernetes_manifest.a] }\nlocals { wait = time_sleep.s }\n";
    let converted = run(&(object("a", "ConfigMap", "", "")
        + &object("b", "ConfigMap", "", &after("local.wait"))
        + sleep));
    assert_eq!(converted.says(&["external-dependency"]).place("b").1, 1);
}

#[test]
fn depends_on_a_module_means_all_of_it() {
    let calls = "module \"a\" { source = \"./a\" }\nmodule \"b\" {\n source = \"./b\"\n depends_on = [module.a]\n}\n";
    let blocks = [
        calls.into(),
        "//- a/main.tf\n".into(),
        object("first", "ConfigMap", "", ""),
        "//- b/main.tf\n".into(),
        object("second", "ConfigMap", "", ""),
    ];
    check(&blocks, &[("first", 0), ("second", 1)]);
    let split = run_with(&blocks.concat(), |settings| settings.split = Split::Module);
    assert_eq!([split.place("first"), split.place("second")], [("a", 0), ("b", 0)]);
    split
        .has("apps/templates/a.yaml", "wave: \"100\"")
        .has("apps/templates/b.yaml", "wave: \"101\"");
}

#[test]
fn split_modules_that_need_each_other_share_a_chart() {
    let calls =
        "module \"a\" { source = \"./a\" }\nmodule \"b\" { source = \"./b\" }\n//- a/main.tf\n"
            .to_owned();
    let text = calls
        + &object("web", "Namespace", "", "")
        + &object("custom", "a.io/v1/A", "spec = {}", "")
        + "//- b/main.tf\n"
        + &crd()
        + &object("c", "ConfigMap", "", "");
    let split = run_with(&text, |settings| settings.split = Split::Module);
    assert_eq!([split.place("crd"), split.place("custom")], [("a", 0), ("a", 1)]);
}

#[test]
fn a_claim_shares_the_wave_of_its_first_consumer() {
    let mount = "volumes = [{ name = \"a\", persistentVolumeClaim = { claimName = \"data\" } }]";
    let blocks = [
        object("data", "PersistentVolumeClaim", "", ""),
        object("idle", "PersistentVolumeClaim", "", ""),
        object("settings", "ConfigMap", "", &after("kubernetes_manifest.web")),
        object("web", "Namespace", "", ""),
        deployment("app", mount, &after("kubernetes_manifest.data, kubernetes_manifest.settings")),
    ];
    check(&blocks, &[("data", 2), ("app", 2), ("idle", 1000)]);
}

#[test]
fn a_written_edge_that_would_deadlock_gives_way() {
    let blocks = [
        object("account", "ServiceAccount", "", &after("kubernetes_manifest.app")),
        object(
            "balancer",
            "Service",
            "spec = { type = \"LoadBalancer\", selector = { app = \"app\" } }",
            "",
        ),
        object("ingress", "networking.k8s.io/v1/Ingress", "", ""),
        deployment(
            "app",
            "serviceAccountName = \"account\"",
            &after("kubernetes_manifest.ingress, kubernetes_manifest.balancer"),
        ),
    ];
    check(&blocks, &[("account", 0), ("app", 1), ("balancer", 1), ("ingress", 100)]);
}

#[test]
fn a_webhook_comes_after_what_serves_it() {
    let hook = "webhooks = [{ name = \"a\", sideEffects = \"None\", admissionReviewVersions = [\"v1\"], \
        clientConfig = { service = { name = \"service\", namespace = \"web\" } } }]";
    let blocks = [
        object("hook", "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration", hook, ""),
        object("service", "Service", "spec = { selector = { app = \"app\" } }", ""),
        object("account", "ServiceAccount", "", ""),
        deployment("app", "serviceAccountName = \"account\"", ""),
    ];
    check(&blocks, &[("app", 1), ("hook", 2)]);
}

#[test]
fn a_written_wave_stays_and_is_warned_of_if_it_breaks_the_order() {
    let waved = |wave: &str| {
        let annotated = format!(
            "namespace = \"web\", annotations = {{ \"argocd.argoproj.io/sync-wave\" = \"{wave}\" }}"
        );
        let own = object("own", "ConfigMap", "", "").replace("namespace = \"web\"", &annotated);
        run(&(own
            + &object("web", "Namespace", "", "")
            + &object("next", "ConfigMap", "", &after("kubernetes_manifest.own"))))
    };
    assert_eq!(waved("7").says(&[]).place("next").1, 8);
    waved("-1").says(&["wave-order"]).has("configmap-own.yaml", "sync-wave: \"-1\"");
}

#[test]
fn a_release_comes_between_what_it_needs_and_its_custom_resources() {
    let text = object("web", "Namespace", "", "")
        + &release("certs", "cert-manager", "")
        + &object("issuer", "cert-manager.io/v1/Issuer", "spec = {}", "")
        + &release("app", "app", &after("kubernetes_manifest.issuer"))
        + &object("rest", "ConfigMap", "", "");
    let converted = run(&text);
    let places = ["web", "certs", "issuer", "app", "rest"].map(|label| converted.place(label));
    assert_eq!(
        places,
        [("before-certs", 0), ("certs", 1), ("before-app", 0), ("app", 3), ("platform", 0)]
    );
    converted
        .has("issuer-issuer.yaml", "SkipDryRunOnMissingResource=true")
        .has("apps/templates/certs.yaml", "tf2argo/gate");
}

#[test]
fn a_kind_with_no_known_source_waits_for_the_releases_that_do_not_need_it() {
    let text = object("custom", "a.io/v1/A", "spec = {}", "")
        + &release("user", "user", &after("kubernetes_manifest.custom"))
        + &release("any", "any", "");
    let converted = run(&text);
    assert_eq!([converted.place("any").1, converted.place("user").1], [0, 2]);
    converted.has("README.md", "- `A.a.io`");
}

#[test]
fn a_chart_brings_the_subgroups_that_its_table_names() {
    let text = release("base", "base", "")
        + &object("route", "networking.istio.io/v1/VirtualService", "spec = {}", "");
    assert!(
        !run(&text)
            .has("apps/templates/base.yaml", "tf2argo/gate")
            .file("README.md")
            .contains("Definitions that must exist")
    );
}

#[test]
fn what_a_releases_values_name_comes_before_it() {
    let text = object("data", "PersistentVolumeClaim", "", "")
        + &release("db", "db", "values = [\"existingClaim: data\"]");
    assert_eq!(
        run(&text).has("claim-data.yaml", "ignore-healthcheck").place("data"),
        ("before-db", 1000)
    );
}

#[test]
fn releases_of_one_name_are_told_apart_by_namespace() {
    let other =
        release("a", "a", "").replacen("\"a\" {", "\"b\" {", 1).replace("\"web\"", "\"db\"");
    let converted = run(&(release("a", "a", "") + &other));
    assert_eq!([converted.place("a").0, converted.place("b").0], ["a-web", "a-db"]);
}

#[test]
fn self_healing_that_would_fight_a_controller_is_warned_of() {
    let target =
        "spec = { maxReplicas = 2, scaleTargetRef = { kind = \"Deployment\", name = \"app\" } }";
    let scaled = |meta| {
        let workload =
            deployment("app", "", meta).replacen("spec = {", "spec = { replicas = 1,", 1);
        run(&(workload + &object("hpa", "autoscaling/v2/HorizontalPodAutoscaler", target, "")))
    };
    scaled("").says(&["an autoscaler changes its replicas"]);
    scaled("lifecycle { ignore_changes = [manifest.spec.replicas] }").says(&[]);
    let job =
        object("job", "batch/v1/Job", "spec = { ttlSecondsAfterFinished = 1, template = {} }", "");
    run(&job).says(&["would run it again"]);
}

#[test]
fn a_module_that_is_not_installed_makes_no_cycle() {
    let call = "module \"m\" {\n source = \"a/b/c\"\n x = kubernetes_manifest.b.manifest\n}\n";
    let first = object("a", "ConfigMap", "", "depends_on = [module.m.role]");
    let second = object("b", "ConfigMap", "", "depends_on = [kubernetes_manifest.a]");
    let converted = run(&(first + &second + call));
    assert!(converted.place("a").1 < converted.place("b").1);
}
