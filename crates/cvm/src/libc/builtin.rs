//! Bit counting, byte order, and the GNU builtins that are plain functions.

use super::{Context, Outcome, Row, Table, done, real, signed, stdlib, string};
use crate::fault::Fault;

pub(super) const TABLES: &[Table] = &[
    Table::new("builtin.h", BUILTIN),
    Table::new("netinet/in.h", NETWORK),
    Table::new("strings.h", FIND_FIRST),
];

const BUILTIN: &[Row] = &[
    ("unsigned short __builtin_bswap16(unsigned short)", swap::<16>),
    ("unsigned __builtin_bswap32(unsigned)", swap::<32>),
    ("unsigned long __builtin_bswap64(unsigned long)", swap::<64>),
    ("int __builtin_popcount(unsigned)", ones::<32>),
    ("int __builtin_popcountl(unsigned long)", ones::<64>),
    ("int __builtin_popcountll(unsigned long long)", ones::<64>),
    ("int __builtin_parity(unsigned)", parity::<32>),
    ("int __builtin_parityl(unsigned long)", parity::<64>),
    ("int __builtin_parityll(unsigned long long)", parity::<64>),
    ("int __builtin_clz(unsigned)", leading_zeros::<32>),
    ("int __builtin_clzl(unsigned long)", leading_zeros::<64>),
    ("int __builtin_clzll(unsigned long long)", leading_zeros::<64>),
    ("int __builtin_ctz(unsigned)", trailing_zeros::<32>),
    ("int __builtin_ctzl(unsigned long)", trailing_zeros::<64>),
    ("int __builtin_ctzll(unsigned long long)", trailing_zeros::<64>),
    ("int __builtin_clrsb(int)", sign_bits::<32>),
    ("int __builtin_clrsbl(long)", sign_bits::<64>),
    ("int __builtin_clrsbll(long long)", sign_bits::<64>),
    ("int __builtin_ffs(int)", first_set::<32>),
    ("int __builtin_ffsl(long)", first_set::<64>),
    ("int __builtin_ffsll(long long)", first_set::<64>),
    ("int __builtin_isnan(double)", |c| signed(c.double(0)?.is_nan())),
    ("int __builtin_isinf(double)", |c| signed(c.double(0)?.is_infinite())),
    ("int __builtin_isinf_sign(double)", |c| {
        signed(i32::from(c.double(0)? == f64::INFINITY) - i32::from(c.double(0)? == f64::NEG_INFINITY))
    }),
    ("int __builtin_isfinite(double)", |c| signed(c.double(0)?.is_finite())),
    ("int __builtin_signbit(double)", |c| signed(c.double(0)?.is_sign_negative())),
    ("double __builtin_fabs(double)", |c| real(c.double(0)?.abs())),
    ("int __builtin_abs(int)", stdlib::absolute),
    ("void *__builtin_memcpy(void *, const void *, unsigned long)", string::memcpy),
    ("void *__builtin_memmove(void *, const void *, unsigned long)", string::memmove),
    ("void *__builtin_memset(void *, int, unsigned long)", string::memset),
    ("int __builtin_memcmp(const void *, const void *, unsigned long)", string::memcmp),
    ("unsigned long __builtin_strlen(const char *)", string::strlen),
    ("int __builtin_strcmp(const char *, const char *)", string::strcmp),
    ("char *__builtin_strcpy(char *, const char *)", string::strcpy),
    ("_Noreturn void __builtin_abort(void)", stdlib::abort),
];

const NETWORK: &[Row] = &[
    ("uint16_t htons(uint16_t)", swap::<16>),
    ("uint16_t ntohs(uint16_t)", swap::<16>),
    ("uint32_t htonl(uint32_t)", swap::<32>),
    ("uint32_t ntohl(uint32_t)", swap::<32>),
];

const FIND_FIRST: &[Row] = &[
    ("int ffs(int)", first_set::<32>),
    ("int ffsl(long)", first_set::<64>),
    ("int ffsll(long long)", first_set::<64>),
];

fn operand(c: &Context, bits: u32) -> Result<u64, Fault> {
    Ok(c.arg(0)? & u64::MAX >> (64 - bits))
}

fn swap<const BITS: u32>(c: &mut Context) -> Outcome {
    done(c.arg(0)?.swap_bytes() >> (64 - BITS))
}

fn ones<const BITS: u32>(c: &mut Context) -> Outcome {
    signed(operand(c, BITS)?.count_ones())
}

fn parity<const BITS: u32>(c: &mut Context) -> Outcome {
    signed(operand(c, BITS)?.count_ones() % 2)
}

fn nonzero_operand(c: &mut Context, bits: u32) -> Result<u64, Fault> {
    let value = operand(c, bits)?;
    if value == 0 {
        c.note(format!("{}(0) is undefined: the result depends on the processor", c.call.name()));
    }
    Ok(value)
}

fn leading_zeros<const BITS: u32>(c: &mut Context) -> Outcome {
    signed(nonzero_operand(c, BITS)?.leading_zeros() - (64 - BITS))
}

fn trailing_zeros<const BITS: u32>(c: &mut Context) -> Outcome {
    signed(nonzero_operand(c, BITS)?.trailing_zeros().min(BITS))
}

fn sign_bits<const BITS: u32>(c: &mut Context) -> Outcome {
    let value = c.arg(0)? << (64 - BITS);
    signed(value.leading_zeros().max(value.leading_ones()).min(BITS) - 1)
}

fn first_set<const BITS: u32>(c: &mut Context) -> Outcome {
    match operand(c, BITS)? {
        0 => done(0),
        value => signed(value.trailing_zeros() + 1),
    }
}
