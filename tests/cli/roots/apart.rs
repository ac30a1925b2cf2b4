//! Roots that are converted one by one, and one root with several clusters.

use crate::scratch::{Scratch, URL, config_map};

#[test]
fn another_root_does_not_replace_the_recorded_one() {
    let scratch = Scratch::converted(&config_map("first", "1"));
    let before = scratch.tree("gitops");
    scratch.write("other/main.tf", config_map("second", "2"));
    let convert = ["convert", "other", "-o", "gitops"];
    scratch.run(&convert).exits(1).says("another root, `../infra`").says("ConfigMap web/first");
    assert_eq!(scratch.tree("gitops"), before);
    scratch.run(&[&convert[..], &["--accept-moves"]].concat()).exits(0);
}

#[test]
fn a_root_that_has_moved_is_the_same_root() {
    let scratch = Scratch::converted(&config_map("first", "1"));
    std::fs::rename(scratch.path("infra"), scratch.path("moved")).unwrap();
    scratch.run(&["convert", "moved", "-o", "gitops"]).exits(0);
}

#[test]
fn an_object_may_have_a_namesake_in_another_cluster() {
    let own = config_map("settings", "1");
    let east = own.replacen("\"settings\" {", "\"east\" {\n  provider = kubernetes.east", 1);
    let providers = "provider \"helm\" {}\nprovider \"kubernetes\" {}\n\
                     provider \"kubernetes\" {\n  alias = \"east\"\n  host = \"https://east\"\n}\n";
    let scratch = Scratch::with(&format!("{providers}{own}{east}"));
    scratch.commit();
    let flags = ["--cluster", "east=prod-east", "--keep", "kubernetes_manifest.settings"];
    scratch.convert(&flags).exits(0);
    scratch.run(&["handover", "-o", "gitops", "--write"]).exits(0);
    scratch.replace("gitops/tf2argo.toml", "\"kubernetes_manifest.settings\",", "");

    // Version 1 of the lock tells the cluster only by the Application's name.
    let lock = scratch.read("gitops/tf2argo.lock");
    scratch.replace("gitops/tf2argo.lock", "\"cluster\": \"prod-east\",", "");
    scratch.replace("gitops/tf2argo.lock", "\"format_version\": 2", "\"format_version\": 1");
    scratch.check().exits(1).never_says("was handed over");

    scratch.write("gitops/tf2argo.lock", lock);
    scratch.convert(&[]).exits(0).says("Converted 1 resource");
    scratch.append("infra/main.tf", &east.replace("\"east\" {", "\"again\" {"));
    scratch.convert(&[]).exits(1).says("was handed over");
}

#[test]
fn outputs_that_are_converted_apart_get_their_own_names() {
    let scratch = Scratch::new();
    scratch.commit();
    let convert = |team: &str, flags: &[&str]| {
        let root = format!("{team}/base");
        let out = format!("gitops/{team}");
        scratch.write(&format!("{root}/main.tf"), config_map(team, "1"));
        scratch.run(&[&["convert", &root, "-o", &out, "--repo-url", URL], flags].concat()).exits(0)
    };
    for (team, name) in [("red", "base-root"), ("blue", "blue-base-root")] {
        convert(team, &[]).never_says("shared-name");
        scratch.run(&["handover", "-o", &format!("gitops/{team}"), "--write"]).exits(0);
        assert!(scratch.read(&format!("{team}/base/tf2argo.tf")).contains(&format!("\"{name}\"")));
    }
    convert("green", &["--name", "base"]).says("the output `gitops/red` has an Application `base`");
}
