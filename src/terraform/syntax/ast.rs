//! The syntax tree. The JSON form of HCL parses to the same tree.

use std::rc::Rc;

use crate::base::diagnostic::Span;

pub type Name = Rc<str>;

#[derive(Debug, Clone, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| &*attribute.name == name)
    }

    /// Removes an attribute and gives its value.
    pub fn take_attribute(&mut self, name: &str) -> Option<Expr> {
        let at = self.attributes.iter().position(|attribute| &*attribute.name == name)?;
        Some(self.attributes.remove(at).value)
    }

    pub fn take_blocks(&mut self, kinds: &[&str]) -> Vec<Block> {
        self.blocks.extract_if(.., |block| kinds.contains(&&*block.kind)).collect()
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| &*block.kind == kind)
    }
}

#[derive(Debug, Clone)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
    /// From the name to the end of the value.
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub body: Body,
    /// The kind and the labels.
    pub header: Span,
    /// From the kind to the closing brace.
    pub span: Span,
}

impl Block {
    /// Its own kind, or that of the blocks which a `dynamic` block makes.
    pub fn kind_made(&self) -> &Name {
        match self.labels.first() {
            Some(label) if &*self.kind == "dynamic" => label,
            _ => &self.kind,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The expression without any parentheses or `"${ }"` around it.
    pub fn bare(&self) -> &Self {
        if let ExprKind::Parenthesized(inner) = &self.kind { inner.bare() } else { self }
    }

    /// The text, if the expression is a literal string.
    pub fn as_text(&self) -> Option<&Rc<str>> {
        if let ExprKind::String(text) = &self.bare().kind { Some(text) } else { None }
    }
}

#[derive(Debug, Clone)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The literal as written.
    Number(Box<str>),
    /// A quoted string, heredoc or bare object key that holds only text, in NFC.
    String(Rc<str>),
    /// Always gives a string. `"${x}"` alone is `Parenthesized`, since it keeps the type of `x`.
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Variable(Name),
    /// A whole chain such as `a.b[0].*.c`, which has at least one step.
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    /// The condition, then the result if true, then the result if false.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
    Parenthesized(Box<Expr>),
}

#[derive(Debug, Clone)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum StepKind {
    Attribute(Name),
    /// `[key]`, and the older `.0`.
    Index(Expr),
    /// `[*]` or `.*`, with the steps that apply to each element.
    Splat(Vec<Step>),
}

#[derive(Debug, Clone)]
pub struct Call {
    /// With any namespace, as in `provider::kubernetes::manifest_decode`.
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// Whether the last argument is followed by `...`.
    pub expands_last: bool,
}

/// `for key, value in collection`, of an expression or a template directive.
#[derive(Debug, Clone)]
pub struct ForHead {
    pub key: Option<Name>,
    pub value: Name,
    pub collection: Expr,
}

#[derive(Debug, Clone)]
pub struct For {
    pub head: ForHead,
    /// Present if the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// Whether the value is followed by `...`.
    pub groups: bool,
    pub condition: Option<Expr>,
}

/// A piece of a template, with `~` and a heredoc's indent already applied.
#[derive(Debug, Clone)]
pub enum TemplatePart {
    Text(Rc<str>),
    Interpolation(Expr),
    If { condition: Expr, then: Vec<TemplatePart>, otherwise: Vec<TemplatePart> },
    For { head: Box<ForHead>, body: Vec<TemplatePart> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnaryOperator {
    Not,
    Negate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl BinaryOperator {
    /// An operator with a higher number binds more tightly. All group from the left.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Equal | Self::NotEqual => 3,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 4,
            Self::Add | Self::Subtract => 5,
            Self::Multiply | Self::Divide | Self::Modulo => 6,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
        }
    }
}
