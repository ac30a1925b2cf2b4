//! Looks through a provisioner's commands, and the scripts and manifests that they name.

use super::text_of;
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::SortedMap;
use crate::terraform::value::Value;

const PROGRAMS: [&str; 5] = ["kubectl", "helm", "helmfile", "istioctl", "oc"];
/// These only mention, fetch or move a program that they name.
const BYSTANDERS: [&str; 19] = [
    "apk", "apt", "apt-get", "brew", "cd", "chmod", "cp", "curl", "dnf", "echo", "install", "ln",
    "mkdir", "mv", "printf", "rm", "snap", "wget", "yum",
];
const SCRIPTS: [&str; 4] = ["sh", "bash", "ps1", "py"];
const MANIFESTS: [&str; 3] = ["yaml", "yml", "json"];
/// The flags that take a file or a folder of manifests.
const FILE_FLAGS: [&str; 4] = ["-f", "--filename", "-k", "--kustomize"];

pub struct Commands<'a> {
    stored: &'a dyn Files,
    /// The first that is run of those that reach a cluster.
    pub program: Option<&'static str>,
    /// The text of each file that is named, by its path.
    pub files: SortedMap<String, String>,
}

impl<'a> Commands<'a> {
    pub fn new(stored: &'a dyn Files) -> Self {
        Self { stored, program: None, files: SortedMap::new() }
    }

    pub fn read(&mut self, provisioner: &Value) {
        let folder = provisioner.get("working_dir").and_then(Value::as_str).unwrap_or(".");
        let arguments = ["interpreter", "command", "inline", "script", "scripts"];
        let given = arguments.iter().filter_map(|name| provisioner.get(name));
        let mut scripts: Vec<String> = given.map(text_of).collect();
        while let Some(script) = scripts.pop() {
            for words in simple_commands(&script.replace("\r\n", "\n").replace("\\\n", " ")) {
                self.program = self.program.or(program_in(&words));
                for (at, word) in words.iter().enumerate() {
                    let file = path::join(folder, word);
                    if has_ending(word, &SCRIPTS) {
                        scripts.extend(self.open(&file));
                    } else if at == 0 && word.contains('/') && program_in(&[word]).is_none() {
                        scripts.extend(self.open_if_script(&file));
                    } else if has_ending(word, &MANIFESTS) {
                        self.open(&file);
                    } else if at > 0 && FILE_FLAGS.contains(&words[at - 1]) {
                        self.open_folder(&file);
                    }
                }
            }
        }
    }

    /// The text, unless it has been read before. A word that only looks like a file gives none.
    fn open(&mut self, file: &str) -> Option<String> {
        if self.files.contains_key(file) || self.stored.kind(file) != Ok(Some(EntryKind::File)) {
            return None;
        }
        let text = String::from_utf8_lossy(&self.stored.read(file).ok()?).into_owned();
        self.files.insert(file.to_owned(), text.clone());
        Some(text)
    }

    /// A program that is run by its path may be a binary.
    fn open_if_script(&mut self, file: &str) -> Option<String> {
        let is_file = self.stored.kind(file) == Ok(Some(EntryKind::File));
        let is_script = is_file && self.stored.read(file).ok()?.starts_with(b"#!");
        is_script.then(|| self.open(file))?
    }

    fn open_folder(&mut self, folder: &str) {
        for (name, _) in self.stored.list(folder).unwrap_or_default() {
            if has_ending(&name, &MANIFESTS) {
                self.open(&path::join(folder, &name));
            }
        }
    }
}

fn has_ending(word: &str, endings: &[&str]) -> bool {
    word.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending))
}

/// The words of each command. Quotes do not count, since `ssh` and `sh -c` run what is in them.
fn simple_commands(script: &str) -> Vec<Vec<&str>> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let commands = lines.flat_map(|line| line.split([';', '|', '&', '(', ')', '`']));
    let is_separator = |c: char| c.is_whitespace() || "\"'=,[]{}$".contains(c);
    commands.map(|it| it.split(is_separator).filter(|word| !word.is_empty()).collect()).collect()
}

fn program_in(words: &[&str]) -> Option<&'static str> {
    let first = words.iter().find(|word| !matches!(**word, "sudo" | "then" | "else" | "do"))?;
    if BYSTANDERS.contains(first) {
        return None;
    }
    words.iter().find_map(|word| {
        // As in `${KUBECTL:-kubectl}`, a variable is often named after its program.
        let word = word.split_once(":-").map_or(*word, |(_, default)| default);
        let name = path::file_name(word).trim_end_matches(".exe").trim_start_matches("microk8s.");
        PROGRAMS.into_iter().find(|program| program.eq_ignore_ascii_case(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::Memory;

    fn program_run_by(command: &str) -> Option<&'static str> {
        let files = Memory::new([
            ("a.sh", "./b.sh"),
            ("b.sh", "./a.sh\nbin/deploy"),
            ("bin/deploy", "#!/bin/sh\nhelm upgrade x y"),
        ]);
        let mut commands = Commands::new(&files);
        commands.read(&Value::object([("command", command.into())]));
        commands.program
    }

    #[test]
    fn finds_a_program_wherever_a_shell_would_run_it() {
        for command in [
            "kubectl apply -f x",
            "echo $X | KUBECONFIG=k /usr/bin/kubectl apply -f -",
            "\"${K:-kubectl}\" apply -f x",
            "$KUBECTL apply -f x",
            "sudo k3s kubectl get nodes",
            "ssh host 'kubectl apply -f x'",
            "echo $(kubectl.exe get pods)",
            "until microk8s.kubectl get ns; do sleep 1; done",
        ] {
            assert_eq!(program_run_by(command), Some("kubectl"), "{command}");
        }
        assert_eq!(program_run_by("bash ./a.sh"), Some("helm"));
    }

    #[test]
    fn a_mention_is_no_run() {
        for command in [
            "echo 'now run kubectl'",
            "# kubectl apply",
            "sudo apt-get install -y \\\n kubectl",
            "cd ./helm && make",
            "aws eks update-kubeconfig --name helm-test",
        ] {
            assert_eq!(program_run_by(command), None, "{command}");
        }
    }
}
