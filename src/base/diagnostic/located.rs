//! A diagnostic with its file and line.

use std::fmt;

use super::Diagnostic;

/// As an error, it stops a command with exit status 1.
#[derive(Debug, Clone)]
pub struct Located {
    pub diagnostic: Diagnostic,
    /// An absolute path.
    pub file: Option<String>,
    pub line: Option<usize>,
}

impl Diagnostic {
    pub fn in_file(self, file: impl Into<String>, line: Option<usize>) -> Located {
        Located { file: Some(file.into()), line, ..self.into() }
    }
}

impl From<Diagnostic> for Located {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, file: None, line: None }
    }
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostic.message)
    }
}

impl std::error::Error for Located {}
