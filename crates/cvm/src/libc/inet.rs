//! Internet addresses to and from text.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::{Context, Outcome, Row, Table, done};

const AF_INET: i32 = 2;
const AF_INET6: i32 = 10;
const ENOSPC: i32 = 28;
const EAFNOSUPPORT: i32 = 97;

pub(super) const TABLES: &[Table] = &[Table::new("arpa/inet.h", ROWS)];

const ROWS: &[Row] = &[
    ("int inet_pton(int, const char *, void *)", inet_pton),
    ("const char *inet_ntop(int, const void *, char *, socklen_t)", inet_ntop),
    ("in_addr_t inet_addr(const char *)", |c| {
        done(classic(&c.string(0)?).map_or(u32::MAX, u32::swap_bytes).into())
    }),
    ("int inet_aton(const char *, struct in_addr *)", |c| match (classic(&c.string(0)?), c.arg(1)?) {
        (None, _) => done(0),
        (Some(_), 0) => done(1),
        (Some(address), result) => c.set32(result, address.swap_bytes()).and(done(1)),
    }),
    ("char *inet_ntoa(struct in_addr)", |c| {
        let text = Ipv4Addr::from(c.get32(c.arg(0)?)?.swap_bytes()).to_string();
        let buffer = c.static_buffer("the result of inet_ntoa", 18)?;
        c.write_string(buffer, text.as_bytes()).and(done(buffer))
    }),
];

fn inet_pton(c: &mut Context) -> Outcome {
    let text = String::from_utf8_lossy(&c.string(1)?).into_owned();
    let bytes = match c.int(0)? {
        AF_INET => text.parse().ok().map(|address: Ipv4Addr| address.octets().to_vec()),
        AF_INET6 => text.parse().ok().map(|address: Ipv6Addr| address.octets().to_vec()),
        _ => return c.fail(EAFNOSUPPORT),
    };
    let result = c.arg(2)?;
    bytes.map_or(done(0), |bytes| c.memory_mut().write(result, &bytes).and(done(1)))
}

fn inet_ntop(c: &mut Context) -> Outcome {
    let [_, address, buffer, room] = c.args()?;
    let text = match c.int(0)? {
        AF_INET => Ipv4Addr::from(c.get32(address)?.swap_bytes()).to_string(),
        AF_INET6 => {
            let [high, low] = [c.get64(address)?, c.get64(address + 8)?].map(u64::swap_bytes);
            match (high, low >> 32, low >> 16) {
                // glibc still prints the old "IPv4-compatible" form.
                (0, 0, 1..) => format!("::{}", Ipv4Addr::from(low as u32)),
                _ => Ipv6Addr::from(u128::from(high) << 64 | u128::from(low)).to_string(),
            }
        }
        _ => return c.fail(EAFNOSUPPORT).and(done(0)),
    };
    if text.len() as u64 >= u64::from(room as u32) {
        return c.fail(ENOSPC).and(done(0));
    }
    c.write_string(buffer, text.as_bytes()).and(done(buffer))
}

/// One to four numbers in C's bases, of which the last fills the bytes that are left. White space ends it.
fn classic(text: &[u8]) -> Option<u32> {
    let text = str::from_utf8(text.split(u8::is_ascii_whitespace).next()?).ok()?;
    let number = |part: &str| match part.as_bytes() {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
            u32::from_str_radix(&part[2..], 16).ok()
        }
        [b'0', ..] => u32::from_str_radix(part, 8).ok(),
        [b'1'..=b'9', ..] => part.parse().ok(),
        _ => None,
    };
    let numbers: Vec<u32> = text.split('.').map(number).collect::<Option<_>>()?;
    let (last, leading) = numbers.split_last().filter(|(_, leading)| leading.len() < 4)?;
    let fits = leading.iter().all(|&byte| byte <= 0xff) && *last <= u32::MAX >> (8 * leading.len());
    fits.then(|| {
        leading.iter().zip([24, 16, 8]).fold(*last, |address, (byte, shift)| address | byte << shift)
    })
}
