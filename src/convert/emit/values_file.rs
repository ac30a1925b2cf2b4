//! A file of chart values, kept in sections so that a later round can add only its own.

use crate::terraform::syntax::ast::Name;

pub struct ValuesFile {
    pub heading: String,
    pub sections: Vec<Section>,
    /// What stands between two sections.
    pub separator: &'static str,
}

pub struct Section {
    /// The top-level key that it sets. `None` if it is only a comment.
    pub key: Option<Name>,
    pub text: String,
}

impl ValuesFile {
    pub fn text(&self) -> String {
        if self.sections.is_empty() {
            return format!("{}{{}}\n", self.heading);
        }
        self.heading.clone() + &self.joined(|_| true)
    }

    /// Only the sections that set the wanted keys.
    pub fn text_of(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        self.joined(|section| section.key.as_deref().is_some_and(&is_wanted))
    }

    fn joined(&self, is_wanted: impl Fn(&Section) -> bool) -> String {
        let mut text = String::new();
        for section in self.sections.iter().filter(|section| is_wanted(section)) {
            // A text that ends in a blank line would take another as its own.
            if !text.is_empty() && !text.ends_with("\n\n") {
                text.push_str(self.separator);
            }
            text.push_str(&section.text);
        }
        text
    }
}
