//! Each call of a module has its own loops, so `==` tells apart what is the same expression.

use crate::terraform::value::{Formula, LoopId, Value};

/// Formulas share their parts, so going through a larger one may never end.
const LARGEST: u32 = 1000;

/// Whether two values are equal but for which loop each `for` in them has.
pub fn are_alike(left: &Value, right: &Value) -> bool {
    let operations = left.summary().operations;
    left == right
        || (operations <= LARGEST
            && operations == right.summary().operations
            && alike(left, right, &mut Vec::new()))
}

/// `loops` has those of the `for`s around both.
fn alike(left: &Value, right: &Value, loops: &mut Vec<(LoopId, LoopId)>) -> bool {
    if left.is_wholly_known() || left.ty() != right.ty() {
        return left == right;
    }
    let outer = loops.len();
    let has_same_top = match (left.formula(), right.formula()) {
        (None, None) => match (left.as_mapping(), right.as_mapping()) {
            (Some(left), Some(right)) => left.entries.keys().eq(right.entries.keys()),
            _ => left.as_items().is_some() && right.as_items().is_some(),
        },
        (Some(Formula::Key(left)), Some(Formula::Key(right)))
        | (Some(Formula::Element(left)), Some(Formula::Element(right))) => {
            return left.id == right.id || loops.contains(&(left.id, right.id));
        }
        (Some(Formula::For(left)), Some(Formula::For(right))) => {
            loops.push((left.over.id, right.over.id));
            left.groups == right.groups
                && left.key.is_some() == right.key.is_some()
                && left.condition.is_some() == right.condition.is_some()
        }
        (Some(left), Some(right)) => have_same_operator(left, right),
        _ => false,
    };
    let left_parts = left.parts();
    let right_parts = right.parts();
    let is_alike = has_same_top
        && left_parts.len() == right_parts.len()
        && left_parts.into_iter().zip(right_parts).all(|(left, right)| alike(left, right, loops));
    loops.truncate(outer);
    is_alike
}

fn have_same_operator(left: &Formula, right: &Formula) -> bool {
    use Formula::{Binary, Call, Coerce, Conditional, Convert, InYaml, Index, Splat, Text, Unary};
    match (left, right) {
        (Unary(left, _), Unary(right, _)) => left == right,
        (Binary(left, ..), Binary(right, ..)) => left == right,
        (Call(left, _), Call(right, _)) => left == right,
        (Coerce(left, _), Coerce(right, _)) => left == right,
        (InYaml(left, _), InYaml(right, _)) => left == right,
        (Index(..), Index(..))
        | (Text(_), Text(_))
        | (Conditional(..), Conditional(..))
        | (Convert(_), Convert(_))
        | (Splat(_), Splat(_)) => true,
        _ => left == right,
    }
}
