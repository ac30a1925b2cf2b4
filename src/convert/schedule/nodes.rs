//! The nodes of the graph: each template of the plan, as it is in every environment.

use rustc_hash::FxHashMap;

use super::{facts, written_wave};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedMap;
use crate::convert::kubernetes::Object;
use crate::convert::plan::{Block, Member, MemberId, Payload, Plan};
use crate::terraform::address::Address;
use crate::terraform::eval::BlockId;

pub struct Node<'p> {
    pub block: BlockId,
    pub address: &'p Address,
    /// At least one. All are of one kind.
    pub payloads: Vec<&'p Payload>,
}

impl<'p> Node<'p> {
    pub fn objects(&self) -> impl Iterator<Item = &'p Object> {
        self.payloads.iter().copied().filter_map(Payload::as_object)
    }

    pub fn is(&self, kind: &str) -> bool {
        self.objects().next().is_some_and(|object| object.kind() == kind)
    }

    pub fn is_workload(&self) -> bool {
        self.objects().next().is_some_and(|object| facts::is_workload(&object.group_kind()))
    }

    pub fn written_wave(&self) -> Option<i64> {
        self.objects().find_map(|object| written_wave(object)?.as_str()?.trim().parse().ok())
    }
}

#[derive(Default)]
pub struct Nodes<'p> {
    pub all: Vec<Node<'p>>,
    /// The position in `all` of every member of the plan.
    pub of_member: FxHashMap<MemberId, usize>,
}

/// The nodes of one block, by address and kind.
type Own<'p> = SortedMap<(&'p Address, &'p str), usize>;

impl<'p> Nodes<'p> {
    pub fn of(plan: &'p Plan, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut nodes = Self::default();
        for (id, block) in plan.blocks.iter_enumerated() {
            let mut own = Own::new();
            for template in &block.templates {
                nodes.add(id, template, &mut own);
            }
            // A name that is a hole in the template is plain to see in the instances.
            let is_open = block.templates.iter().any(|it| !it.payload.content().is_wholly_known());
            for instance in &block.instances {
                let Some(node) = template_of(instance, &own) else {
                    diagnostics.push(without_template(block, instance));
                    nodes.add(id, instance, &mut own);
                    continue;
                };
                nodes.of_member.insert(instance.id, node);
                if is_open {
                    nodes.all[node].payloads.push(&instance.payload);
                }
            }
        }
        nodes
    }

    fn add(&mut self, block: BlockId, member: &'p Member, own: &mut Own<'p>) {
        let node = *own.entry((&member.address, kind_of(member))).or_insert_with(|| {
            self.all.push(Node { block, address: &member.address, payloads: Vec::new() });
            self.all.len() - 1
        });
        self.all[node].payloads.push(&member.payload);
        self.of_member.insert(member.id, node);
    }
}

fn kind_of(member: &Member) -> &str {
    member.payload.as_object().map(Object::kind).unwrap_or_default()
}

/// The node of the template that an instance comes from.
fn template_of<'p>(instance: &'p Member, own: &Own<'p>) -> Option<usize> {
    let kind = kind_of(instance);
    if let Some(node) = own.get(&(&instance.address, kind)) {
        return Some(*node);
    }
    let of_kind = || own.iter().filter(|((_, other), _)| *other == kind);
    let matching = of_kind().find(|((address, _), _)| address.stands_for(&instance.address));
    matching.or_else(|| of_kind().next()).map(|(_, node)| *node)
}

fn without_template(block: &Block, instance: &Member) -> Diagnostic {
    Diagnostic::error(Code::NoCounterpart, "no template of the chart would make this instance")
        .at(block.header)
        .within(&instance.address)
        .hint(format!("leave it in Terraform with --keep {}", block.address))
}
