//! Past a limit the refusal names it and the place, and nothing is written.

use crate::scratch::{Run, Scratch, URL, config_map, manifest};

/// With 2 GiB of address space, where the system can set that.
fn convert(scratch: &Scratch) -> Run {
    let words = ["convert", "infra", "-o", "gitops", "--repo-url", URL];
    if !cfg!(target_os = "linux") {
        return scratch.run(&words);
    }
    let capped = ["-c", "ulimit -v 2097152 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_tf2argo")];
    Run::of(scratch.program("sh").args(capped).args(words))
}

#[track_caller]
fn refuses(scratch: &Scratch, what: &str) -> Run {
    let run = convert(scratch).exits(1).says(what);
    assert!(!scratch.exists("gitops"));
    run
}

#[track_caller]
fn check(terraform: &str, limit: &str) {
    refuses(&Scratch::with(terraform), limit).says("main.tf:");
}

/// Locals `l0` to `last`. In `step`, `@` is the one before and `#` the position.
fn chain(first: &str, step: &str, length: usize) -> String {
    let local = |at: usize| {
        let step = step.replace('@', &format!("local.l{}", at - 1)).replace('#', &at.to_string());
        format!("l{at} = {step}\n")
    };
    let locals: String = (1..=length).map(local).collect();
    format!("locals {{\nl0 = {first}\n{locals}last = local.l{length}\n}}\n")
}

fn custom(spec: &str) -> String {
    manifest("a", "example.com/v1", "Thing", &format!("spec = {spec}"))
}

#[test]
fn a_file() {
    let scratch = Scratch::with(&config_map("a", "file(\"large\")"));
    let large = std::fs::File::create(scratch.path("infra/large")).unwrap();
    large.set_len(65 << 20).unwrap();
    refuses(&scratch, "limit of 64 MiB").says("main.tf:");
}

#[test]
fn nesting() {
    check(&custom(&"(".repeat(100_000)), "more than 256 levels");
    check(&"a {\n".repeat(100_000), "more than 256 levels");
    check(&(chain("1", "[@]", 300) + &custom("local.last")), "256 levels in one value");
    check(&(chain("timestamp()", "[@]", 300) + &custom("local.last")), "256 levels in one value");
    check(&custom(&format!("jsondecode(\"{}\")", "[".repeat(100_000))), "limit of 256");
    check(&custom(&format!("yamldecode(\"{}a\")", "- ".repeat(100_000))), "limit of 256");
}

#[test]
fn chains() {
    check(&custom(&format!("1{}", "+1".repeat(100_000))), "more than 2000 operators");
    check(&(chain("1", "@", 3000) + &custom("local.last")), "2000 values that wait");
}

#[test]
fn sizes() {
    check(&(chain("[1]", "[@, @]", 60) + &custom("local.last")), "bytes in one value");
    check(&(chain("2", "@ * @", 60) + &custom("local.last")), "limit of 2^±16384");
    check(&custom("setproduct(range(1000), range(1000), range(1000))"), "limit of 67108864");
    check(&config_map("a", "format(\"%9000000s\", 1)"), "bytes in one object");
}

#[test]
fn an_unknown_that_grows_too_large_keeps_its_resource() {
    let terraform = chain("var.n", "@ + @", 20) + &custom("local.last") + "variable \"n\" {}";
    let scratch = Scratch::with(&terraform);
    convert(&scratch).exits(0).says("too large to follow waits on var.n");
    scratch.convert(&["--var", "n=1"]).exits(0).says("Converted 1 resource");
}

/// Were each line to take a look at the whole block, this would run for hours.
#[test]
fn a_long_block_is_previewed_to_its_end() {
    let lines: Vec<_> = (0..20_000).map(|at| format!("field{at} = \"text\"\n")).collect();
    let lines = lines.concat();
    let terraform = custom(&format!("{{\n{lines}}}")) + "provider \"kubernetes\" {}";
    let scratch = Scratch::converted(&terraform);
    scratch.commit();
    scratch.run(&["handover", "-o", "gitops"]).exits(0).says("-field19999 = \"text\"");
}

/// Far more blocks than are listed one by one.
#[test]
fn a_long_chain_of_modules_keeps_its_order() {
    let call = |at: usize| {
        let earlier = if at == 0 { String::new() } else { format!("module.m{}", at - 1) };
        format!("module \"m{at}\" {{\nsource = \"./m\"\nn = {at}\ndepends_on = [{earlier}]\n}}\n")
    };
    let scratch = Scratch::with(&(0..200).map(call).collect::<String>());
    let module = config_map("a", "1").replace("name = \"a\"", "name = \"a-${var.n}\"");
    scratch.write("infra/m/main.tf", module + "variable \"n\" {}");
    let report = scratch.convert(&["--format=json"]).exits(0).json();
    let resources = report["resources"].as_array().unwrap();
    assert_eq!(resources.len(), 200);
    for resource in resources {
        let address = format!("module.m{}.kubernetes_manifest.a", resource["wave"]);
        assert_eq!(resource["address"], address);
    }
}

#[test]
fn instances() {
    let repeated = |count: &str| custom("1").replacen('\n', &format!("\ncount = {count}\n"), 1);
    check(&repeated("1e9"), "100000 instances");
    let large = repeated("1000").replace("spec = 1", "spec = local.last");
    check(&(chain("\"a\"", "\"${@}${@}\"", 22) + &large), "bytes in all resources");
}

#[test]
fn work() {
    let compared = "[for a in range(1000) : local.last == local.last]";
    check(&(chain("\"a\"", "\"${@}${@}\"", 22) + &custom(compared)), "steps of evaluation");
}

#[test]
fn yaml_aliases() {
    let line = |at: usize| format!("a{}: &a{0} [*a{at}, *a{at}]\\n", at + 1);
    let text: String = (0..60).map(line).collect();
    check(&custom(&format!("yamldecode(\"a0: &a0 x\\n{text}\")")), "repeated by aliases");
}

#[test]
fn recursion() {
    let scratch = Scratch::with(&custom("templatefile(\"t\", {})"));
    scratch.write("infra/t", "${try(templatefile(\"t\", {}), 1)}");
    refuses(&scratch, "64 templates within templates").says("t:1");
    check(&(custom("1") + "module \"a\" { source = \"./\" }"), "a module calls itself");
}

#[test]
fn a_cycle_is_a_path() {
    let terraform = chain("local.last", "@", 1) + &custom("local.last");
    check(&terraform, "local.last → local.l1 → local.l0 → local.last");
}

#[test]
fn a_formula_too_large_for_helm_fixes_its_variables() {
    let steps = ["@ + @", "@ == # ? 0 : @", "@ > # && @ < 99 ? 1 : 2"];
    for (step, length) in steps.into_iter().flat_map(|step| [(step, 14), (step, 40)]) {
        let chain = chain("var.n", step, length);
        let scratch = Scratch::with(&format!(
            "variable \"n\" {{ default = 0 }}\n{chain}{}",
            custom("local.last")
        ));
        convert(&scratch).exits(0);
        let template = scratch.read("gitops/charts/platform/templates/thing-a.yaml");
        assert!(!template.contains(".Values"), "{step}, {length} times");
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_read_outside_the_repository() {
    let outside = Scratch::new();
    outside.write("chart/Chart.yaml", "{ apiVersion: v2, name: a, version: 1.0.0 }");
    outside.write("chart/main.tf", config_map("b", "1"));
    let folder = outside.path("chart").display().to_string();
    let read = |expression: &str| config_map("a", expression);
    let ways = [
        read("file(\"@/Chart.yaml\")"),
        read("try(filebase64(\"@/Chart.yaml\"), 1)"),
        read("can(filesha256(\"@/Chart.yaml\"))"),
        read("fileexists(\"@/Chart.yaml\")"),
        read("templatefile(\"@/Chart.yaml\", {})"),
        read("length(fileset(\"@\", \"*\"))"),
        read("1") + "module \"a\" { source = \"./link\" }",
        "resource \"helm_release\" \"a\" {\nname = \"a\"\nchart = \"@\"\n}".to_owned(),
    ];
    for (way, place) in ways.iter().flat_map(|way| [(way, &*folder), (way, "./link")]) {
        let scratch = Scratch::with(&way.replace('@', place));
        std::os::unix::fs::symlink(&folder, scratch.path("infra/link")).unwrap();
        scratch.commit();
        refuses(&scratch, "outside the git repository");
        scratch.convert(&["--allow-outside"]).exits(0);
    }
}
