//! Why a key or an address was refused, and what would have been taken.

use super::Why;
use super::problems::Exchange;
use crate::transport::Problem;
use crate::verbs::{Access, Mr, MrId, Region};
use crate::words::{duration, grouped, plural};

/// Adds to `why`, for a problem that the adapter of `host` found in a key.
pub(super) fn add_to(why: Why, problem: &Problem, exchange: &Exchange, host: usize) -> Why {
    let history = exchange.fabric.history();
    let registered = |why: Why, mr: MrId| why.at(history.made(host, mr), format!("{mr} was registered here"));
    match *problem {
        Problem::UnknownKey { name, key, address } => unknown_key(why, exchange, host, (name, key), address),
        Problem::OtherDomain { mr, wanted, .. } => registered(why, mr)
            .fix(format!("register the memory in {wanted}, or create the QP in the region's PD")),
        Problem::RegionForbids { mr, missing } if missing == Access::LOCAL_WRITE => registered(why, mr).fix(
            format!("add `{missing}`: the adapter writes into the buffer of a receive, a READ or an atomic"),
        ),
        Problem::RegionForbids { mr, missing } => {
            registered(why, mr).fix(format!("add `{missing}` to its access flags"))
        }
        Problem::OutOfBounds { mr, region, address, length } => {
            out_of_bounds(registered(why, mr), region, address, length)
        }
        _ => why,
    }
}

fn holds(region: Region, address: u64) -> bool {
    address.checked_sub(region.address).is_some_and(|offset| offset < region.length)
}

fn unknown_key(why: Why, exchange: &Exchange, host: usize, (name, key): (&str, u32), address: u64) -> Why {
    let (fabric, history) = (exchange.fabric, exchange.fabric.history());
    let is_its = |mr: &Mr, key| mr.lkey == key || mr.rkey == key;
    let proper = |mr: &Mr| if name == "rkey" { mr.rkey } else { mr.lkey };
    let on =
        |host: usize, key| fabric.adapter(host).mrs.get(MrId::of_key(key)).ok().filter(|mr| is_its(mr, key));
    let id = MrId::of_key(key);

    if let Some(life) =
        history.life(host, id).filter(|life| life.mr.as_ref().is_some_and(|mr| is_its(mr, key)))
        && let Some(ended) = life.ended
    {
        let ago = duration(fabric.clock() - ended.nanoseconds);
        return why
            .at(ended.site, format!("that was the key of {id}, which was deregistered here {ago} earlier"))
            .fix("keep a region registered until every request that uses it has completed");
    }
    if let Some(mr) = on(host, key) {
        return why
            .at(
                history.made(host, id),
                format!("that is the other key of {id}, whose {name} is {:#x}", proper(mr)),
            )
            .fix("use `mr->lkey` in this host's own SGEs, and give `mr->rkey` to the peer");
    }
    if let Some(mr) = on(host, key.swap_bytes()) {
        let id = MrId::of_key(mr.lkey);
        return why
            .at(
                history.made(host, id),
                format!("with its bytes swapped it is {:#x}, the key of {id}", key.swap_bytes()),
            )
            .fix("convert the key once on each side, with `htonl` and `ntohl`, or on neither");
    }
    let mut regions = fabric.adapter(host).mrs.iter();
    let why = match regions.find(|(_, mr)| holds(mr.region, address)) {
        Some((id, mr)) => {
            let is_cut = key != 0 && [0xff, 0xffff].iter().any(|mask| proper(mr) & mask == key);
            let text = format!("the address lies in {id}, whose {name} is {:#x}", proper(mr));
            let why = why.at(history.made(host, id), text);
            if is_cut {
                return why.fix("the key has lost its high bytes: keep it in a `uint32_t` all the way");
            }
            why
        }
        None => why.note(format!("no region of {} holds the address {address:#x} either", fabric.name(host))),
    };
    let (sender, _) = exchange.sender;
    match name {
        "rkey" if sender != host && on(sender, key).is_some() => why
            .at(history.made(sender, id), format!("{key:#x} is a key of the sender's own {id}"))
            .fix("use the rkey that the peer's `ibv_reg_mr` gave, which the peer has to send"),
        "rkey" => {
            why.fix("have the peer send `mr->rkey` and `mr->addr` once it has registered, and use those")
        }
        _ => why.fix("register the buffer, and put its `mr->lkey` in the SGE"),
    }
}

fn out_of_bounds(why: Why, region: Region, address: u64, length: u32) -> Why {
    let low_half = |address: u64| region.address & !u64::from(u32::MAX) | u64::from(address as u32);
    let is_narrow = address >> 32 == 0 || address >> 32 == u64::from(u32::MAX);
    if holds(region, address) {
        let over = u64::from(length) - (region.length - (address - region.address));
        why.note(format!(
            "it starts at offset {} and ends {} past the end",
            grouped(address - region.address),
            plural(over, "byte")
        ))
        .fix("shorten the request, or register more")
    } else if holds(region, address.swap_bytes()) {
        why.note(format!(
            "with its bytes swapped the address is {:#x}, which is inside",
            address.swap_bytes()
        ))
        .fix("convert the address once on each side, with `htobe64` and `be64toh`, or on neither")
    } else if address < region.length {
        why.fix("give an address, not an offset: add the region's `mr->addr`")
    } else if is_narrow && holds(region, low_half(address)) {
        why.note("the address is the low 32 bits of one that is inside")
            .fix("keep the address in a `uint64_t` all the way: `int` and `htonl` cut it short")
    } else if address < region.address && region.address - address <= length.into() {
        why.note(format!("it starts {} before the region", plural(region.address - address, "byte")))
            .fix("keep the request within the region, or register more")
    } else {
        why.fix("use an address in that region, or the key of the region that holds this one")
    }
}
