//! String templates, `templatefile` and `templatestring`.

use std::rc::Rc;

use super::comprehension::Weight;
use super::error::{Errors, Evaluated};
use super::expression::{At, invalid};
use super::iteration::{Guard, assemble_list, iterate};
use super::scope::{Frame, Machine, Scope, past_limit};
use crate::base::diagnostic::{Code, Diagnostic, Exposure, Span, did_you_mean};
use crate::base::{files, limits};
use crate::terraform::syntax;
use crate::terraform::syntax::ast::{Expr, ForHead, Step, TemplatePart};
use crate::terraform::value::{Entries, Operation, Type, Value};

impl Frame<'_> {
    pub fn template(self, parts: &[TemplatePart], span: Span) -> Evaluated {
        let mut weight = Weight::default();
        let strings = Errors::gather(parts.iter().map(|part| {
            let string = self.template_part(part, span)?;
            weight.add(&string, span)?;
            Ok(string)
        }))?;
        let text = Value::text(strings);
        self.machine.spend(text.summary().weight / 16, span)?;
        Ok(text)
    }

    fn template_part(self, part: &TemplatePart, span: Span) -> Evaluated {
        match part {
            TemplatePart::Text(text) => Ok(Rc::clone(text).into()),
            TemplatePart::Interpolation(inner) => {
                self.evaluate_as(inner, &Type::String, "a value in a string")
            }
            TemplatePart::If { condition, then, otherwise } => {
                let condition = self.evaluate_as(condition, &Type::Bool, "the condition")?;
                let branch = |parts, taken| match condition.as_bool() {
                    Some(truth) if truth == taken => self.template(parts, span),
                    Some(_) => Ok(Value::NULL),
                    None => self.template(parts, span).or_else(Errors::deferred),
                };
                let (then, otherwise) = (branch(then, true)?, branch(otherwise, false)?);
                Ok(Value::conditional(condition, then, otherwise))
            }
            TemplatePart::For { head, body } => self.template_loop(head, body, span),
        }
    }

    fn template_loop(self, head: &ForHead, body: &[TemplatePart], span: Span) -> Evaluated {
        let collection = self.evaluate(&head.collection)?;
        let (mut strings, mut weight) = (Vec::new(), Weight::default());
        for item in iterate(&collection).at(head.collection.span)? {
            let text =
                item.unless_deferred(self.within(head, &item, |frame| frame.template(body, span)))?;
            weight.add(&text, span)?;
            strings.push(if item.guards.iter().any(|guard| matches!(guard, Guard::Range(_))) {
                let list = assemble_list(vec![(item.guards, text)]).at(span)?;
                Value::call(Operation::Join, Type::String, vec!["".into(), list])
            } else {
                let conditions = item.guards.iter().rev().map(Guard::subject);
                conditions.fold(text, |text, condition| {
                    Value::conditional(condition.clone(), text, "".into())
                })
            });
        }
        Ok(Value::text(strings).sensitive_if(collection.is_sensitive()))
    }

    pub fn template_file(self, arguments: &[Value], span: Span) -> Evaluated {
        Self::template_function("templatefile", arguments, span, |path, variables| {
            let text = match files::read_text(self.machine.files, path) {
                Err(fault) if fault.code == Code::WithheldFile => {
                    let call =
                        Value::call(Operation::TemplateFile, Type::String, arguments.to_vec());
                    return Ok(call.sensitive_if(true));
                }
                read => read.at(span)?,
            };
            self.render(
                &self.machine.files.stored_at(&files::path::normalize(path)),
                &text,
                Exposure::Quotable,
                variables,
                span,
            )
        })
    }

    pub fn template_string(self, arguments: &[Value], span: Span) -> Evaluated {
        Self::template_function("templatestring", arguments, span, |text, variables| {
            let rendered = self.render(
                "templatestring",
                &text.into(),
                Exposure::Confidential,
                variables,
                span,
            );
            // The text has no file of its own, so its errors are shown at the call.
            rendered.map_err(|errors| errors.into_first().at(span).into())
        })
    }

    fn template_function(
        name: &str,
        arguments: &[Value],
        span: Span,
        run: impl FnOnce(&str, &Value) -> Evaluated,
    ) -> Evaluated {
        let [source, variables] = arguments else {
            return Err(invalid(
                format!("`{name}` takes 2 arguments, not {}", arguments.len()),
                span,
            ));
        };
        let unknown = || Ok(Value::call(Operation::named(name), Type::String, arguments.to_vec()));
        let source = source.convert(&Type::String).at(span)?;
        let variables = variables.spelled_out().unwrap_or_else(|| variables.clone());
        match (source.as_str(), variables.as_mapping()) {
            _ if source.as_unknown().is_some() || variables.as_unknown().is_some() => unknown(),
            (Some(text), Some(_)) => match run(text, &variables) {
                Ok(rendered) => Ok(rendered.sensitive_if(source.is_sensitive())),
                Err(errors) if source.is_sensitive() && errors.is_catchable() => {
                    Err(invalid(format!("`{name}` failed on a sensitive value"), span))
                }
                Err(errors) => Err(errors),
            },
            _ => Err(invalid(format!("`{name}` takes a string and a map of variables"), span)),
        }
    }

    /// Renders `text`, which came from `path`, with only `variables` in scope.
    pub fn render(
        self,
        path: &str,
        text: &Rc<str>,
        exposure: Exposure,
        variables: &Value,
        span: Span,
    ) -> Evaluated {
        let template = self.machine.parsed_template(path, text, exposure)?;
        let depth = self.machine.template_depth.get();
        if depth >= limits::RECURSION {
            return Err(past_limit("templates within templates", limits::RECURSION, span).into());
        }
        self.machine.template_depth.set(depth + 1);
        let rendered =
            self.machine.evaluate(&template, &TemplateVariables { variables, outer: self.scope });
        self.machine.template_depth.set(depth);
        rendered
    }
}

impl Machine<'_> {
    fn parsed_template(
        &self,
        path: &str,
        text: &Rc<str>,
        exposure: Exposure,
    ) -> Evaluated<Rc<Expr>> {
        let key = (path.to_owned(), Rc::clone(text));
        if let Some(template) = self.templates.borrow().get(&key) {
            return Ok(Rc::clone(template));
        }
        let file = self.sources.add(path, Rc::clone(text), exposure);
        let template = Rc::new(syntax::parse_template(file, text)?);
        self.templates.borrow_mut().insert(key, Rc::clone(&template));
        Ok(template)
    }
}

struct TemplateVariables<'a> {
    variables: &'a Value,
    outer: &'a dyn Scope,
}

impl Scope for TemplateVariables<'_> {
    fn resolve(&self, root: &str, _: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        let entries = self.variables.as_mapping().map(|mapping| &mapping.entries);
        if let Some(value) = entries.and_then(|entries| entries.get(root)) {
            return Ok((value.clone().sensitive_if(self.variables.is_sensitive()), 0));
        }
        let guess =
            did_you_mean(root, entries.into_iter().flat_map(Entries::keys).map(|key| &**key));
        let message =
            format!("the template uses `{root}`, which is not among its variables{guess}");
        let error = Diagnostic::error(Code::UndefinedReference, message).at(span);
        Err(error.hint("pass it in the call, or write `$${` for a literal `${`").into())
    }

    fn judged(&self, reference: Value) -> Value {
        self.outer.judged(reference)
    }

    fn is_secret(&self, external: &crate::terraform::value::External, attribute: &str) -> bool {
        self.outer.is_secret(external, attribute)
    }
}
