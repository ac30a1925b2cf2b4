use super::testing::{Lowered, attribute, check_attribute, lower};
use crate::convert::providers::Stop;
use crate::terraform::value::{Coercion, Formula, Type, Value};

const NAMED: &str = r#"metadata = { name = "a", namespace = "n" }"#;

/// `ty` is an apiVersion and a kind.
fn block(ty: &str, fields: &str, arguments: &str) -> String {
    let (api_version, kind) = ty.split_once(' ').unwrap();
    let metadata = if fields.starts_with("metadata") { "" } else { NAMED };
    format!(
        "resource kubernetes_manifest it {{\n manifest = {{\n apiVersion = {api_version:?}\n \
         kind = {kind:?}\n {metadata}\n {fields}\n }}\n {arguments}\n}}\n"
    )
}

fn manifest(ty: &str, fields: &str) -> Lowered {
    lower(&block(ty, fields, ""))
}

fn container(fields: &str) -> Lowered {
    manifest("v1 Pod", &format!("spec = {{ containers = [{{ name = \"c\", {fields} }}] }}"))
}

/// A `x.io/v1 Widget`, whose CRD's `spec` has these fields too.
fn widget(definition: &str, ty: &str, fields: &str) -> Lowered {
    let spec = format!(
        r#"metadata = {{ name = "widgets.x.io" }}
        spec = {{ group = "x.io", names = {{ kind = "Widget", plural = "widgets" }}, {definition} }}"#
    );
    let crd = block("apiextensions.k8s.io/v1 CustomResourceDefinition", &spec, "");
    lower(&(crd.replace("manifest it", "manifest crd") + &block(ty, fields, "")))
}

fn with_schema(spec: &str, fields: &str) -> Lowered {
    let definition = format!(
        r#"scope = "Namespaced", versions = [{{ name = "v1", served = true, storage = true,
        schema = {{ openAPIV3Schema = {{ type = "object", properties = {{ spec = {spec} }} }} }} }}]"#
    );
    widget(&definition, "x.io/v1 Widget", fields)
}

fn coercion(value: &Value) -> Option<Coercion> {
    if let Formula::Coerce(coercion, _) = value.formula()? { Some(*coercion) } else { None }
}

#[test]
fn nulls_go_and_empty_collections_stay() {
    manifest(
        "x.io/v1 A",
        r#"spec = { a = null, b = { c = null }, d = [null, {}], e = [], f = "" }"#,
    )
    .has(&["spec"], "{b: {}, d: [{}], e: [], f: ''}")
    .says(&[]);
}

#[test]
fn values_take_the_schemas_types() {
    container(r#"args = [1, true], stdin = "true", resources = { limits = { cpu = 0.5 } }"#).has(
        &["spec", "containers"],
        "[{name: c, args: ['1', 'true'], stdin: true, resources: {limits: {cpu: '0.5'}}}]",
    );
    let ports = r#"spec = { ports = [{ port = "80", targetPort = "080" }, { port = 1, targetPort = "a" }] }"#;
    manifest("v1 Service", ports)
        .has(&["spec", "ports"], "[{port: 80, targetPort: 80}, {port: 1, targetPort: a}]");
}

#[test]
fn a_long_number_loses_digits_with_a_warning() {
    manifest("v1 ConfigMap", "data = { a = 123456789012, b = 9999999999 }")
        .has(&["data"], "{a: '1.23456789e+11', b: '9999999999'}")
        .says(&["Warning provider-quirk: the provider writes `data.a`"]);
}

#[test]
fn a_custom_resource_follows_its_crd() {
    let spec = r#"{ type = "object", required = ["d"], properties = {
        n = { type = "integer" }, p = { x-kubernetes-int-or-string = true },
        d = { type = "string", default = "x" }, m = { type = "object", additionalProperties = { type = "string" } },
        free = { type = "object", x-kubernetes-preserve-unknown-fields = true } } }"#;
    with_schema(spec, r#"spec = { n = "1", p = 0.5, m = { a = 1 }, free = { a = "1" } }"#)
        .has(&["spec"], "{'n': 1, p: '0.5', m: {a: '1'}, free: {a: '1'}}")
        .says(&[]);
    with_schema(spec, "n = 1")
        .says(&["Error schema: `n` is not in the schema; move it into `spec`"]);
}

#[test]
fn a_custom_resource_without_a_crd_stays_as_written() {
    manifest("x.io/v1 A", "metadata = { name = 1 }\n spec = { n = \"1\" }")
        .has(&["metadata"], "{name: '1'}")
        .has(&["spec"], "{'n': '1'}")
        .says(&[]);
}

#[test]
fn schema_faults_are_all_named_at_their_lines() {
    let lowered =
        manifest("apps/v1 Deployment", "spec = {\nreplica = 1\npaused = 1\ntemplate = []\n}");
    lowered.says(&[
        "Error schema: `spec.selector` is required",
        "`spec.replica` is not in the schema; did you mean `replicas`?",
        "`spec.paused` must be a bool, not a number",
        "`spec.template` must be an object, not a tuple",
    ]);
    assert_eq!(lowered.lines, [6, 7, 8, 9]);
    container("ports = [{ containerPort = 1.5 }]").says(&["must be an integer, not a fraction"]);
}

#[test]
fn an_unknown_field_in_a_list_is_dropped_with_a_warning() {
    container(r#"imag = "a""#)
        .has(&["spec", "containers"], "[{name: c}]")
        .says(&["Warning schema: `spec.containers[0].imag` is not in the schema, so it is left"]);
}

#[test]
fn a_field_that_the_server_defaults_is_not_required() {
    manifest(
        "rbac.authorization.k8s.io/v1 RoleBinding",
        r#"roleRef = { kind = "Role", name = "a" }"#,
    )
    .says(&[]);
}

#[test]
fn a_missing_namespace_is_filled_in() {
    let unplaced = r#"metadata = { name = "a", namespace = "" }"#;
    for lowered in [
        manifest("v1 ConfigMap", unplaced),
        manifest("cert-manager.io/v1 Issuer", unplaced),
        with_schema("{}", unplaced),
    ] {
        lowered.has(&["metadata", "namespace"], "apps").says(&["Warning missing-namespace"]);
    }
}

#[test]
fn a_needless_namespace_is_removed() {
    for lowered in [
        manifest("v1 Namespace", ""),
        manifest("cert-manager.io/v1 ClusterIssuer", ""),
        widget(r#"scope = "Cluster", version = "v1""#, "x.io/v1 Widget", ""),
    ] {
        lowered.has(&["metadata"], "{name: a}").says(&["Warning needless-namespace"]);
    }
}

#[test]
fn a_crd_in_the_old_shape_is_rewritten() {
    let spec = r#"metadata = { name = "as.x.io" }
        spec = { group = "x.io", version = "v1", names = { kind = "A", plural = "as" } }"#;
    let versions = "[{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {
        description: Accepts any fields., type: object, x-kubernetes-preserve-unknown-fields: true}}}]";
    manifest("apiextensions.k8s.io/v1 CustomResourceDefinition", spec)
        .has(&["spec", "versions"], versions)
        .has(&["spec", "version"], "null")
        .says(&["Warning crd-v1beta1-fields"]);
}

#[test]
fn an_api_version_that_nothing_serves_is_an_error() {
    let crd = r#"version = "v2""#;
    for (lowered, hint) in [
        (manifest("apps Deployment", ""), "use `apps/v1`"),
        (manifest("v1 Deployment", ""), "use `apps/v1`"),
        (manifest("policy/v2 PodDisruptionBudget", ""), "use `policy/v1`"),
        (manifest("v1 Configmap", ""), "did you mean the kind `ConfigMap`?"),
        (manifest("cert-manager.io Issuer", ""), "use `cert-manager.io/v1`"),
        (manifest("y.io A", ""), "as in `y.io/v1`"),
        (widget(crd, "x.io Widget", ""), "use `x.io/v2`"),
        (widget(crd, "x.io/v1 Widget", ""), "use `x.io/v2`"),
    ] {
        lowered.says(&["Error invalid-api-version"]).says(&[hint]);
    }
}

#[test]
fn a_kind_newer_than_the_table_passes() {
    manifest("admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicy", "a = 1").says(&[]);
    manifest("resource.k8s.io/v1beta1 ResourceClaim", "a = 1").says(&[]);
}

#[test]
fn a_removed_api_is_upgraded_or_refused() {
    manifest("policy/v1beta1 PodDisruptionBudget", r#"spec = { minAvailable = "1" }"#)
        .has(&["apiVersion"], "policy/v1")
        .has(&["spec"], "{minAvailable: 1}")
        .says(&["Warning removed-api: Kubernetes 1.25 removed"]);
    manifest("policy/v1beta1 PodSecurityPolicy", "").says(&["Error removed-api: Kubernetes 1.25"]);
}

#[test]
fn fields_outside_spec_are_pointed_out() {
    let warning = ["Warning fields-outside-spec"];
    manifest("x.io/v1 A", "size = 1").has(&["size"], "1").says(&warning);
    widget(r#"version = "v1""#, "x.io/v1 Widget", "size = 1").says(&warning);
    manifest("configuration.konghq.com/v1 KongPlugin", "plugin = 1").says(&[]);
    let open = r#"versions = [{ name = "v1", schema = { openAPIV3Schema = {
        type = "object", x-kubernetes-preserve-unknown-fields = true } } }], scope = "Namespaced""#;
    widget(open, "x.io/v1 Widget", "size = 1").says(&[]);
}

#[test]
fn a_literal_password_is_pointed_out_but_not_quoted() {
    let lowered = container(r#"env = [{ name = "DB_PASSWORD", value = "hunter2" }]"#);
    lowered.says(&["Warning possible-secret: `spec.containers[0].env[0].value`"]);
    assert!(!format!("{:?}", lowered.diagnostics).contains("hunter2"));
    manifest("v1 ConfigMap", r#"data = merge(var.labels, { token = "a" })"#)
        .says(&["`data.token`"]);
    manifest("v1 Secret", r#"stringData = { password = "a" }"#).says(&[]);
}

#[test]
fn what_a_sync_trips_over_is_stripped() {
    let fields = r#"metadata = { name = "a", uid = "1", resourceVersion = "2" }
        status = {}, aggregationRule = {}, rules = []"#;
    manifest("rbac.authorization.k8s.io/v1 ClusterRole", fields)
        .has(&[], "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}, aggregationRule: {}}");
}

#[test]
fn what_argo_cd_cannot_sync_is_kept() {
    manifest("v1 Pod", r#"metadata = { generateName = "a" }"#).is_kept("makes up its name");
    manifest("v1 Endpoints", "").is_kept("does not sync");
    manifest("v1 ConfigMap", r#"metadata = { name = "argocd-cm" }"#).is_kept("argocd-cm");
    for ignored in ["all", "[manifest]", "[manifest.data]"] {
        let lifecycle = format!("lifecycle {{ ignore_changes = {ignored} }}");
        lower(&block("v1 Secret", "", &lifecycle)).is_kept("written elsewhere");
    }
    let hook = r#"metadata = { name = "a", annotations = merge(var.labels, { "helm.sh/hook" = "test" }) }"#;
    manifest("v1 Pod", hook).says(&["Warning helm-hook"]).is_kept("hook");
}

#[test]
fn a_malformed_manifest_is_an_error() {
    let check = |text: &str, expected| {
        lower(&format!("resource kubernetes_manifest it {{ {text} }}")).says(&[expected]);
    };
    check("", "the argument `manifest` is required");
    check("manifest = [1]", "must be an object, not a tuple");
    check(r#"manifest = { apiversion = "v1" }"#, "rename `apiversion` to `apiVersion`");
    check(r#"manifest = { apiVersion = "v1", kind = "Pod" }"#, "set `metadata.name`");
    check(r#"manifest = { apiVersion = "v1", kind = "List", items = [] }"#, "a List");
}

#[test]
fn ignored_fields() {
    let check = |arguments: &str, expected: &[&str]| {
        assert_eq!(lower(&block("x.io/v1 A", "spec = {}", arguments)).ignored(), expected);
    };
    check("lifecycle { ignore_changes = [manifest.spec.a[0], wait] }", &["spec/a/[0]"]);
    check("lifecycle { ignore_changes = all }", &["spec"]);
    check(r#"computed_fields = ["metadata.labels", "spec.a[1].b", "status"]"#, &[]);
}

#[test]
fn only_waiting_has_no_counterpart() {
    let check = |arguments: &str, expected: &[&str]| {
        lower(&block("v1 Pod", "", arguments)).says(expected);
    };
    check("wait { rollout = true }", &["Warning no-counterpart"]);
    check("wait_for = { fields = {} }", &["Warning no-counterpart"]);
    check("timeouts {}\n field_manager { force_conflicts = true }", &[]);
    check("computed_field = []", &["did you mean `computed_fields`?"]);
}

#[test]
fn unknowns_take_the_schemas_types() {
    let budget = manifest(
        "policy/v1 PodDisruptionBudget",
        "spec = { minAvailable = var.text, selector = { matchLabels = var.any } }",
    );
    assert_eq!(coercion(budget.at(&["spec", "minAvailable"])), Some(Coercion::IntOrString));
    assert_eq!(budget.at(&["spec", "selector", "matchLabels"]).ty(), Type::map(Type::String));
    let data = manifest("v1 ConfigMap", "data = { a = var.number, b = var.any, c = var.text }");
    assert_eq!(coercion(data.at(&["data", "a"])), Some(Coercion::TenDigits));
    assert_eq!(data.at(&["data", "b"]).ty(), Type::String);
    assert!(matches!(data.at(&["data", "c"]).formula(), Some(Formula::Variable(_))));
    let scaled = manifest("v1 ReplicationController", "spec = { replicas = var.text }");
    assert_eq!(coercion(scaled.at(&["spec", "replicas"])), Some(Coercion::Integer));
    manifest("v1 ConfigMap", "data = var.numbers").says(&["must be a map, not a list"]);
}

#[test]
fn coercion_reaches_into_computed_structure() {
    let data = manifest("v1 ConfigMap", "data = merge(var.labels, { a = 1 })");
    assert_eq!(data.at(&["data"]).formula().unwrap().operands()[1].get("a"), Some(&"1".into()));
    let data = manifest("v1 ConfigMap", "data = { a = var.flag ? 1 : 2 }");
    assert_eq!(data.at(&["data", "a"]).formula().unwrap().operands()[2], &"2".into());
    let pod = container("args = var.numbers");
    let args = pod.at(&["spec", "containers"]).as_items().unwrap()[0].get("args").unwrap();
    assert_eq!(args.ty(), Type::list(Type::String));
}

#[test]
fn a_fault_on_a_branch_is_only_a_warning() {
    manifest("v1 ConfigMap", r#"immutable = var.flag ? "maybe" : "true""#)
        .says(&["Warning schema"]);
}

#[test]
fn an_unknown_shape_names_what_decides_it() {
    let check = |source: &str, expected: &str| {
        let Err(Stop::NeedsKnown { value, .. }) = lower(source).result else { panic!("{source}") };
        assert_eq!(value.formula(), Some(&Formula::Variable(expected.into())));
    };
    check(&block("v1 K", "", "").replace("\"K\"", "var.text"), "text");
    let metadata = "metadata = var.flag ? { name = var.text } : { name = \"a\" }";
    check(&block("v1 Pod", metadata, ""), "flag");
    check("resource kubernetes_manifest it { manifest = var.any }", "any");
}

#[test]
fn marks_survive_and_hide_keys() {
    let data = manifest("v1 ConfigMap", "data = { a = sensitive(1), b = 2, c = null }");
    assert!(data.at(&["data", "a"]).is_sensitive() && !data.at(&["data", "b"]).is_sensitive());
    let data = manifest("v1 ConfigMap", "data = sensitive({ a = 1, c = null })");
    assert!(data.at(&["data"]).is_sensitive());
    manifest("v1 ConfigMap", "data = sensitive({ hidden = [] })").says(&[r#"`data["*"]` must be"#]);
}

#[test]
fn references_resolve_from_the_configuration() {
    let service = block("v1 Service", r#"spec = { ports = [{ port = "80" }], type = null }"#, "");
    check_attribute(&service, &[], "manifest.spec.ports[0].port", "'80'");
    check_attribute(&service, &[], "object.spec.ports[0].port", "80");
    for assigned in ["metadata.uid", "spec.type", "spec.ports[0].nodePort", "status.a"] {
        assert!(!attribute(&service, &[], &format!("object.{assigned}")).is_wholly_known());
    }
}

#[test]
fn a_secrets_data_is_marked_when_read_back() {
    let secret = block("v1 Secret", r#"stringData = { a = "b" }"#, "");
    for reference in ["manifest.stringData.a", "object.data.a", "object"] {
        assert!(attribute(&secret, &[], reference).holds_secret(), "{reference}");
    }
    assert!(!attribute(&secret, &[], "object.metadata.name").holds_secret());
}
