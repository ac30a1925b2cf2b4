use std::fs;

use tempfile::TempDir;

use super::{Boundary, Disk};
use crate::base::diagnostic::Code;
use crate::base::files::{EntryKind, Files};

/// A scratch folder that holds `top/root`, and the given files.
fn scratch(files: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for file in ["outside", "top/beside", "top/root/main.tf"].iter().chain(files) {
        let place = folder.path().join(file);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        fs::write(place, "text").unwrap();
    }
    folder
}

fn disk(scratch: &TempDir, boundary: Boundary) -> Disk {
    Disk::new(&scratch.path().join("top/root"), boundary)
}

fn refusal(disk: &Disk, path: &str) -> Option<Code> {
    disk.read(path).err().map(|fault| fault.code)
}

const OUTSIDE: Option<Code> = Some(Code::OutsideRepository);

#[test]
fn reading_stays_within_the_repository() {
    let scratch = scratch(&["top/.git/config", "top/.git/HEAD"]);
    let bounded = disk(&scratch, Boundary::Repository);
    let paths =
        ["../beside", "../.git/HEAD", "../../outside", "../../absent", "../.git/config", "absent"];
    assert_eq!(
        paths.map(|path| refusal(&bounded, path)),
        [None, None, OUTSIDE, OUTSIDE, OUTSIDE, Some(Code::File)]
    );
    assert!(bounded.list("../..").is_err() && bounded.kind("../../outside").is_err());
    assert!(bounded.read_named("../../outside").is_ok());
    assert_eq!(refusal(&bounded, "../../outside"), OUTSIDE);
    assert_eq!(refusal(&disk(&scratch, Boundary::Anywhere), "../../outside"), None);
}

#[test]
fn with_no_repository_only_modules_widen_the_boundary() {
    let scratch = scratch(&["top/module/main.tf"]);
    let disk = disk(&scratch, Boundary::Repository);
    assert_eq!(refusal(&disk, "../module/main.tf"), OUTSIDE);
    disk.admit_module("../module");
    disk.admit_module("..");
    assert_eq!(
        ["../module/main.tf", "../beside"].map(|path| refusal(&disk, path)),
        [None, OUTSIDE]
    );
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let scratch = scratch(&[]);
    let large = fs::File::create(scratch.path().join("top/root/large")).unwrap();
    large.set_len(crate::base::limits::FILE_BYTES as u64 + 1).unwrap();
    let disk = disk(&scratch, Boundary::Repository);
    assert_eq!(disk.kind("large"), Ok(Some(EntryKind::File)));
    assert_eq!(refusal(&disk, "large"), Some(Code::Limit));
}

#[cfg(unix)]
#[test]
fn links_are_resolved_and_loops_end() {
    let scratch = scratch(&["top/.git/HEAD", "top/other/a"]);
    let links = [
        ("root/in", "../beside"),
        ("root/out", "../../outside"),
        ("root/itself", "itself"),
        ("root/up", ".."),
        ("root/over", "../other"),
        ("other/back", "../root"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, scratch.path().join("top").join(link)).unwrap();
    }
    let disk = disk(&scratch, Boundary::Repository);
    let names =
        |folder| disk.list(folder).unwrap().into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    assert_eq!(
        ["in", "out", "itself"].map(|path| refusal(&disk, path)),
        [None, OUTSIDE, Some(Code::File)]
    );
    assert_eq!(names("."), ["in", "itself", "main.tf", "out", "over"]);
    assert_eq!(names("over"), ["a"]);
    assert_eq!(disk.resolve("over"), "../other");
}

#[cfg(unix)]
#[test]
fn only_plain_files_are_read() {
    let scratch = scratch(&[]);
    std::os::unix::net::UnixListener::bind(scratch.path().join("top/root/socket")).unwrap();
    let fault = disk(&scratch, Boundary::Repository).read("socket").unwrap_err();
    assert_eq!(fault.message, "`socket` is a device, pipe or socket, not a file");
}
