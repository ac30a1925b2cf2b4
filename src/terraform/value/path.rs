//! The way to a part of a value.

use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Key(Rc<str>),
    Index(usize),
    /// Each item of a list, or each value of a map. A path with it leads to many parts.
    Every,
}

impl From<&str> for PathStep {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<&Rc<str>> for PathStep {
    fn from(key: &Rc<str>) -> Self {
        Self::Key(Rc::clone(key))
    }
}

impl From<usize> for PathStep {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Prints as `spec.ports[0].name`, with brackets around a key that is not a plain word.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<PathStep>);

impl Path {
    pub fn of(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| PathStep::from(*key)).collect())
    }

    pub fn join(&self, step: impl Into<PathStep>) -> Self {
        Self(self.0.iter().cloned().chain([step.into()]).collect())
    }

    /// Whether it leads to a single part.
    pub fn is_single(&self) -> bool {
        !self.0.contains(&PathStep::Every)
    }

    /// As RFC 6901 writes it: `/spec/ports/0/name`. That has no form for [`PathStep::Every`].
    pub fn json_pointer(&self) -> String {
        let mut pointer = String::new();
        for step in &self.0 {
            pointer.push('/');
            pointer.push_str(&match step {
                PathStep::Key(key) => key.replace('~', "~0").replace('/', "~1"),
                PathStep::Index(index) => index.to_string(),
                PathStep::Every => "*".to_owned(),
            });
        }
        pointer
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                PathStep::Key(key) if !is_identifier(key) => write!(f, "[{key:?}]")?,
                PathStep::Key(key) if position == 0 => f.write_str(key)?,
                PathStep::Key(key) => write!(f, ".{key}")?,
                PathStep::Index(index) => write!(f, "[{index}]")?,
                PathStep::Every => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

/// Whether Terraform accepts `name` after a dot.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
