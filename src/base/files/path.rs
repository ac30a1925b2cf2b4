//! Paths as text, worked on without a look at the disk.

/// The `/`, or on Windows `C:/` or `//`, that an absolute path starts with; nothing for a relative one.
fn anchor(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', b'/', ..] if cfg!(windows) => &path[..2],
        [b'/', ..] => &path[..1],
        [drive, b':', b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => &path[..3],
        _ => "",
    }
}

pub fn is_absolute(path: &str) -> bool {
    !anchor(path).is_empty()
}

/// The shortest path to the same place, as Go's `path.Clean` gives it.
pub fn normalize(path: &str) -> String {
    let path = if cfg!(windows) { &path.replace('\\', "/") } else { path };
    let anchor = anchor(path);
    let mut parts: Vec<&str> = Vec::new();
    for part in path[anchor.len()..].split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if !anchor.is_empty() => {}
            _ => parts.push(part),
        }
    }
    if parts.is_empty() && anchor.is_empty() {
        ".".into()
    } else {
        anchor.to_owned() + &parts.join("/")
    }
}

/// Where `path` leads from the folder `base`. An absolute path ignores `base`.
pub fn join(base: &str, path: &str) -> String {
    let path = normalize(path);
    if is_absolute(&path) || base.is_empty() { path } else { normalize(&format!("{base}/{path}")) }
}

/// The folder that holds `path`. That of `.` is `..`, and that of `/` is `/`.
pub fn parent(path: &str) -> String {
    join(path, "..")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The way from the folder `from` to `to`. Both are absolute, or both start at one folder.
pub fn relative(from: &str, to: &str) -> String {
    let from = normalize(from);
    let to = normalize(to);
    if anchor(&from) != anchor(&to) {
        return to;
    }
    let is_part = |part: &&str| !matches!(*part, "" | ".");
    let from: Vec<_> = from.split('/').filter(is_part).collect();
    let to: Vec<_> = to.split('/').filter(is_part).collect();
    let shared = from.iter().zip(&to).take_while(|(left, right)| left == right).count();
    normalize(&("../".repeat(from.len() - shared) + &to[shared..].join("/")))
}

/// The way from a folder to a place at or below it.
pub fn within(folder: &str, place: &str) -> Option<String> {
    let way = relative(folder, place);
    (way.split('/').next() != Some("..") && !is_absolute(&way)).then_some(way)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_as_go_does() {
        let cases = [
            ("", "."),
            ("./a//b/", "a/b"),
            ("a/../..", ".."),
            ("../../a/../b", "../../b"),
            ("/../a", "/a"),
            ("/", "/"),
        ];
        for (path, expected) in cases {
            assert_eq!(normalize(path), expected);
        }
    }

    #[test]
    fn joins_and_climbs() {
        assert_eq!(join("a/b", "../c"), "a/c");
        assert_eq!(join("a", "/c"), "/c");
        assert_eq!([parent("a/b"), parent("a"), parent("."), parent("/")], ["a", ".", "..", "/"]);
    }

    #[test]
    fn finds_the_way_between_folders() {
        assert_eq!(relative("/a/b", "/a/c/d"), "../c/d");
        assert_eq!(relative("/a", "/a"), ".");
        assert_eq!(relative(".", "a"), "a");
    }
}
