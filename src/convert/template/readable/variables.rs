//! Gives a `$variable` to each expression that is repeated, or that makes its line too long.
//!
//! An expression is computed ahead only within the `if` or `range` in which it was sure to be
//! computed anyway, so nothing fails that did not fail before.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::WIDEST_LINE;
use super::syntax::{Action, Segment, Term, function_of, parse_line, pipe_text};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::template::scalar::has_action;
use crate::terraform::syntax::ast::Name;

/// What the author called an expression, by the expression's text.
pub type Hints = SortedMap<String, Name>;

/// A shorter expression says more than its name would.
const SHORTEST: usize = 32;
/// The functions that only fit a value into the YAML. They stay where it is written.
const FORMATTING: [&str; 5] = ["quote", "toJson", "toYaml", "nindent", "int64"];

/// `template` holds YAML, with each `if`, `range`, `with` and `end` on a line of its own.
pub fn with_variables(template: &str, hints: &Hints) -> String {
    if !template.contains("{{") {
        return template.to_owned();
    }
    let mut lines: Vec<Line<'_>> = template.split_inclusive('\n').map(Line::read).collect();
    let as_read = |(expression, name): (&String, &Name)| match parse_line(&format!(
        "{{{{ {expression} }}}}"
    ))?
    .first()?
    {
        Segment::Action(action) => Some((pipe_text(&action.pipe.0), name.clone())),
        Segment::Text(_) => None,
    };
    let hints = &hints.iter().filter_map(as_read).collect();
    let mut namer = Namer {
        hints,
        regions: regions(&lines),
        uses: FxHashMap::default(),
        reserved: SortedSet::new(),
        bound: Vec::new(),
        declarations: SortedMap::new(),
    };
    for (number, line) in lines.iter().enumerate() {
        for action in line.actions() {
            let declared = action.lead.split([' ', ',']).filter(|word| word.starts_with('$'));
            namer.reserved.extend(declared.map(str::to_owned));
            namer.count(&action.pipe.0, number);
        }
    }
    let mut keys = Keys::default();
    for (number, line) in lines.iter_mut().enumerate() {
        namer.bound.retain(|binding| binding.end > number);
        keys.pass(line.text);
        if line.segments.is_empty() {
            continue;
        }
        let names = keys.names_at(line.text);
        let is_long = line.text.trim_end().len() > WIDEST_LINE;
        for segment in &mut line.segments {
            let Segment::Action(action) = segment else { continue };
            let is_certain = !action.lead.starts_with("else");
            let keys = if action.lead.is_empty() { &names[..] } else { &[] };
            let site = Site { line: number, is_long, is_certain, keys, covered: 1, is_whole: true };
            namer.rewrite(&mut action.pipe.0, site);
        }
    }
    let mut text = String::with_capacity(template.len());
    for (number, line) in lines.iter().enumerate() {
        for declaration in namer.declarations.get(&number).into_iter().flatten() {
            let indent = line.text.len() - line.text.trim_start_matches(' ').len();
            text.extend([&line.text[..indent], "{{- ", declaration, " }}\n"]);
        }
        if line.segments.is_empty() {
            text.push_str(line.text);
        } else {
            text.extend(line.segments.iter().map(Segment::to_string));
        }
    }
    text
}

struct Line<'t> {
    text: &'t str,
    /// Empty if it has no action.
    segments: Vec<Segment>,
}

impl<'t> Line<'t> {
    fn read(text: &'t str) -> Self {
        let segments = if has_action(text) { parse_line(text) } else { None };
        Self { text, segments: segments.unwrap_or_default() }
    }

    fn actions(&self) -> impl Iterator<Item = &Action> {
        self.segments.iter().filter_map(|segment| match segment {
            Segment::Action(action) => Some(action),
            Segment::Text(_) => None,
        })
    }
}

/// For each line, the lines around it that run whenever it does, as far as its document and its
/// branch reach.
fn regions(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut regions = vec![0..lines.len(); lines.len()];
    let mut open: Vec<(usize, Vec<usize>)> = vec![(0, Vec::new())];
    for (number, line) in lines.iter().enumerate() {
        let lead = line.actions().next().map_or("", |action| &action.lead);
        let keyword = lead.split(' ').next().unwrap_or_default();
        if matches!(keyword, "else" | "end") {
            for member in open.pop().map(|(_, members)| members).unwrap_or_default() {
                regions[member].end = number;
            }
        }
        if let Some((start, members)) = open.last_mut() {
            if line.text == "---\n" {
                *start = number + 1;
                for member in members.drain(..) {
                    regions[member].end = number;
                }
            }
            regions[number].start = *start;
            members.push(number);
        }
        if matches!(keyword, "if" | "else" | "range" | "with") {
            open.push((number + 1, Vec::new()));
        }
    }
    regions
}

/// The YAML keys around the current line, each with its indentation.
#[derive(Default)]
struct Keys<'t>(Vec<(usize, &'t str)>);

impl<'t> Keys<'t> {
    fn pass(&mut self, line: &'t str) {
        let content = line.trim_start_matches([' ', '-']);
        let indent = line.len() - content.len();
        if let Some((key, _)) = content.split_once(':')
            && !has_action(key)
            && !content.starts_with('#')
        {
            self.0.retain(|(outer, _)| *outer < indent);
            self.0.push((indent, key));
        }
    }

    /// Names for the value on this line: its key, and then that with the key around it.
    fn names_at(&self, line: &str) -> Vec<String> {
        let indent = line.len() - line.trim_start_matches([' ', '-']).len();
        let around = self.0.iter().rev().filter(|(own, _)| *own <= indent);
        let words = around.map(|(_, key)| identifier(key.rsplit('/').next().unwrap_or(key)));
        let mut inner_first = words.filter(|key| key != "value");
        // The value of a Helm parameter has no key of its own.
        let Some(key) = inner_first.next().filter(|key| key != "parameters") else {
            return Vec::new();
        };
        let qualified = inner_first.take(2).map(|outer| format!("{outer}_{key}"));
        std::iter::once(key.clone()).chain(qualified).collect()
    }
}

fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

struct Binding {
    expression: String,
    variable: String,
    /// The line at which it goes out of scope.
    end: usize,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Site<'s> {
    line: usize,
    is_long: bool,
    /// Whether it is computed whenever its line is reached.
    is_certain: bool,
    /// Whether it is all of its action.
    is_whole: bool,
    /// Names that the YAML around it suggests.
    keys: &'s [String],
    /// How many of its uses are within a larger expression that has a variable.
    covered: usize,
}

struct Namer<'h> {
    hints: &'h Hints,
    regions: Vec<Range<usize>>,
    /// The line of each use of an expression, in order.
    uses: FxHashMap<String, Vec<usize>>,
    /// The variables that the template has already.
    reserved: SortedSet<String>,
    bound: Vec<Binding>,
    /// By the line that they go before.
    declarations: SortedMap<usize, Vec<String>>,
}

impl Namer<'_> {
    fn count(&mut self, commands: &[Vec<Term>], line: usize) {
        for length in 1..=unformatted(commands) {
            let expression = pipe_text(&commands[..length]);
            if expression.len() >= SHORTEST {
                self.uses.entry(expression).or_default().push(line);
            }
        }
        for term in commands.iter().flatten() {
            if let Term::Group(inner, _) = term {
                self.count(&inner.0, line);
            }
        }
    }

    fn rewrite(&mut self, commands: &mut Vec<Vec<Term>>, site: Site<'_>) {
        let whole = unformatted(commands);
        for length in (1..=whole).rev() {
            // A lone field is a name already.
            if length == 1 && commands[0].len() < 2 {
                break;
            }
            // `sortAlpha` may sort its argument in place, which therefore must not be shared.
            if commands.get(length).is_some_and(|next| function_of(next) == "sortAlpha") {
                continue;
            }
            let own =
                if length == whole { site } else { Site { is_whole: false, keys: &[], ..site } };
            if let Some(variable) = self.variable_for(&commands[..length], own) {
                commands.splice(..length, [vec![Term::Word(variable)]]);
                break;
            }
        }
        self.rewrite_arguments(commands, site);
    }

    fn rewrite_arguments(&mut self, commands: &mut [Vec<Term>], site: Site<'_>) {
        for command in commands {
            let function = function_of(command).to_owned();
            for (position, term) in command.iter_mut().enumerate() {
                let Term::Group(inner, fields) = term else { continue };
                let is_lazy = position > 1 && matches!(&*function, "and" | "or");
                let is_certain = site.is_certain && !is_lazy;
                let site = Site { is_certain, is_whole: false, keys: &[], ..site };
                if function == "mergeOverwrite" && position == 1 {
                    // It changes this argument, which therefore must not be shared.
                    self.rewrite_arguments(&mut inner.0, site);
                    continue;
                }
                self.rewrite(&mut inner.0, site);
                if let [only] = &inner.0[..]
                    && let [Term::Word(variable)] = &only[..]
                    && variable.starts_with('$')
                {
                    *term = Term::Word(format!("{variable}{fields}"));
                }
            }
        }
    }

    /// The variable that holds an expression, which is declared now if it is worth one.
    fn variable_for(&mut self, commands: &[Vec<Term>], site: Site<'_>) -> Option<String> {
        let expression = pipe_text(commands);
        if let Some(binding) = self.bound.iter().find(|it| it.expression == expression) {
            return Some(binding.variable.clone());
        }
        let region = self.regions[site.line].clone();
        let lines = self.uses.get(&expression)?;
        let before = |limit: usize| lines.partition_point(|line| *line < limit);
        let uses = before(region.end) - before(site.line);
        let is_part_of_long_line =
            site.is_long && !site.is_whole && function_of(&commands[0]) != "list";
        if !site.is_certain || !(uses > site.covered || is_part_of_long_line) {
            return None;
        }
        let hinted = self.hints.get(&expression).map(|name| identifier(name));
        let names = hinted.into_iter().chain(site.keys.iter().cloned());
        let variable = names.chain(subject(commands)).find_map(|name| self.free(&name))?;
        self.bound.push(Binding {
            expression: expression.clone(),
            variable: variable.clone(),
            end: region.end,
        });
        let mut commands = commands.to_vec();
        let is_long = variable.len() + expression.len() + "{{-  :=  }}".len() > WIDEST_LINE;
        self.rewrite_arguments(&mut commands, Site { covered: uses, is_long, ..site });
        // What it is made of may have been declared at the same place, and so comes first.
        let declaration = format!("{variable} := {}", pipe_text(&commands));
        self.declarations.entry(region.start).or_default().push(declaration);
        Some(variable)
    }

    fn free(&self, name: &str) -> Option<String> {
        let variable = format!("${name}");
        let is_taken = self.reserved.contains(&variable)
            || self.bound.iter().any(|binding| binding.variable == variable);
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic());
        (is_name && !is_taken).then_some(variable)
    }
}

/// How many commands come before those that only format.
fn unformatted(commands: &[Vec<Term>]) -> usize {
    let formats = |command: &&Vec<Term>| FORMATTING.contains(&function_of(command));
    commands.len() - commands.iter().skip(1).rev().take_while(formats).count()
}

/// The last field of the one value that an expression is about, such as `image` for
/// `dig "image" "nginx" $team`.
fn subject(commands: &[Vec<Term>]) -> Option<String> {
    let first = commands.first()?;
    let read = match function_of(first) {
        "dig" => first.get(1)?,
        "required" => first.last()?,
        "index" => first.get(2)?,
        _ => first.first()?,
    };
    let word = read.word().filter(|word| word.starts_with(['"', '.', '$']))?;
    let name = identifier(word.rsplit('.').next()?);
    let is_of_keys = commands.iter().any(|command| function_of(command) == "keys");
    Some(if is_of_keys { format!("{name}_keys") } else { name })
}
