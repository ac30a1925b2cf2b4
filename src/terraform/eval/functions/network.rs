//! Functions on IP networks.

use std::net::{Ipv4Addr, Ipv6Addr};

use num_bigint::{BigInt, Sign};

use super::signature::Parameter::{Numeric, Text};
use super::signature::{Call, Function, Outcome, function, gives, invalid, of_text};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("cidrcontains", &[Text, Text], gives::BOOL, contains),
    function("cidrhost", &[Text, Numeric], gives::TEXT, host),
    of_text("cidrnetmask", netmask),
    function("cidrsubnet", &[Text, Numeric, Numeric], gives::TEXT, subnet),
    function("cidrsubnets", &[Text], gives::TEXTS, subnets).variadic(Numeric),
];

#[derive(Clone, Copy)]
struct Network {
    start: u128,
    /// 32 or 128.
    bits: u32,
    prefix: u32,
}

/// Terraform reads a leading zero as decimal, where the standard library refuses it.
fn decimal<T: std::str::FromStr>(digits: &str) -> Option<T> {
    digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse().ok())?
}

impl Network {
    fn of_address(text: &str) -> Option<Self> {
        if text.contains(':') {
            // Terraform mixes up the two lengths of an IPv4 address that is written as IPv6.
            let address =
                text.parse().ok().filter(|it: &Ipv6Addr| it.to_ipv4_mapped().is_none())?;
            return Some(Self { start: address.into(), bits: 128, prefix: 128 });
        }
        let bytes: Vec<u8> = text.split('.').map(decimal).collect::<Option<_>>()?;
        Some(Self {
            start: u32::from_be_bytes(bytes.try_into().ok()?).into(),
            bits: 32,
            prefix: 32,
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/')?;
        let address = Self::of_address(address)?;
        let prefix = decimal(prefix).filter(|prefix| *prefix <= address.bits)?;
        let network = Self { prefix, ..address };
        Some(Self { start: network.start & !network.host_mask(), ..network })
    }

    fn given(call: &Call<'_>) -> Result<Self, Fault> {
        Self::parse(call.text(0))
            .ok_or_else(|| invalid(0, "expected a network such as 10.0.0.0/16"))
    }

    fn host_mask(self) -> u128 {
        u128::MAX.unbounded_shr(128 - (self.bits - self.prefix))
    }

    fn last(self) -> u128 {
        self.start | self.host_mask()
    }

    /// The first subnet whose prefix is longer by the argument.
    fn extended(self, call: &Call<'_>, at: usize) -> Result<Self, Fault> {
        let room = self.bits - self.prefix;
        let more = u32::try_from(call.count(at)?).ok().filter(|more| *more <= room);
        let more =
            more.ok_or_else(|| invalid(at, &format!("the prefix has room for {room} more bits")))?;
        Ok(Self { prefix: self.prefix + more, ..self })
    }

    fn address(self, address: u128) -> String {
        match u32::try_from(address) {
            Ok(short) if self.bits == 32 => Ipv4Addr::from(short).to_string(),
            _ => Ipv6Addr::from(address).to_string(),
        }
    }

    fn written(self) -> Value {
        format!("{}/{}", self.address(self.start), self.prefix).into()
    }
}

fn contains(call: &Call<'_>) -> Outcome {
    let outer = Network::given(call)?;
    let inner = Network::of_address(call.text(1)).or_else(|| Network::parse(call.text(1)));
    let inner = inner.ok_or_else(|| invalid(1, "expected an address or a network"))?;
    if inner.bits != outer.bits {
        return Err("cannot compare IPv4 with IPv6".into());
    }
    Ok((outer.start <= inner.start && inner.last() <= outer.last()).into())
}

fn host(call: &Call<'_>) -> Outcome {
    let (network, mut number) = (Network::given(call)?, call.big_integer(1)?);
    if number.sign() == Sign::Minus {
        number += BigInt::from(network.host_mask()) + 1;
    }
    let offset = u128::try_from(number).ok().filter(|offset| *offset <= network.host_mask());
    let offset = offset.ok_or_else(|| invalid(1, "the network has no host of that number"))?;
    Ok(network.address(network.start | offset).into())
}

fn netmask(call: &Call<'_>) -> Outcome {
    let network = Network::given(call)?;
    let hosts = u32::try_from(network.host_mask()).ok().filter(|_| network.bits == 32);
    Ok(Ipv4Addr::from(!hosts.ok_or_else(|| invalid(0, "only IPv4 has a netmask"))?)
        .to_string()
        .into())
}

fn subnet(call: &Call<'_>) -> Outcome {
    let network = Network::given(call)?;
    let first = network.extended(call, 1)?;
    let offset = u128::try_from(call.big_integer(2)? << (first.bits - first.prefix)).ok();
    let offset = offset.filter(|offset| *offset <= network.host_mask());
    let offset = offset.ok_or_else(|| invalid(2, "the network has no subnet of that number"))?;
    Ok(Network { start: first.start | offset, ..first }.written())
}

fn subnets(call: &Call<'_>) -> Outcome {
    let network = Network::given(call)?;
    let (mut free, mut subnets) = (Some(network.start), Vec::new());
    for at in 1..call.arguments.len() {
        let size = network.extended(call, at)?;
        if !(1..=32).contains(&(size.prefix - network.prefix)) {
            return Err(invalid(at, "must be from 1 to 32"));
        }
        let start = free.and_then(|free| free.checked_next_multiple_of(size.host_mask() + 1));
        let start = start.filter(|start| *start <= network.last());
        let start =
            start.ok_or_else(|| invalid(at, "the network has no room left for this subnet"))?;
        let subnet = Network { start, ..size };
        free = subnet.last().checked_add(1);
        subnets.push(subnet.written());
    }
    Ok(Value::list(Type::String, subnets))
}
