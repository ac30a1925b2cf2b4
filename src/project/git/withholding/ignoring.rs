//! Asks one `git check-ignore` about many files, since a process for each would be slow.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::project::git::Checkout;

pub struct IgnoreRules {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl IgnoreRules {
    pub fn of(checkout: &Checkout) -> io::Result<Self> {
        // Without the index, which git would search whole for each file.
        let words = ["check-ignore", "--stdin", "-z", "--verbose", "--non-matching", "--no-index"];
        let mut command = checkout.git(&words);
        command.env("GIT_FLUSH", "1").stdin(Stdio::piped());
        let mut git = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { git, answers: BufReader::new(answers) })
    }

    /// Whether any rule speaks of a path from the top. It may be one that takes the path back in.
    pub fn mention(&mut self, inner: &str) -> io::Result<bool> {
        let questions = self.git.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        // With `./`, a name that starts with a colon is no pathspec magic.
        questions.write_all(format!("./{inner}\0").as_bytes())?;
        // The rule's file, its line, the rule, and the path.
        let mut fields = [const { Vec::new() }; 4];
        for field in &mut fields {
            if self.answers.read_until(0, field)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(fields[2] != [0])
    }
}

impl Drop for IgnoreRules {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it. It has no more to say.
        let _ = self.git.wait();
    }
}
