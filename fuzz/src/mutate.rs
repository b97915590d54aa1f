//! Small changes that leave most of an input meaningful.

use fastrand::Rng;

/// The edges of the integer types, and of the fields that the lab has.
const NUMBERS: &str = "0 1 2 -1 7 31 32 63 64 65 127 128 254 255 256 4096 32767 49151 49152 65535 65536 16777216 \
                       2147483647 2147483648 4294967295 4294967296 549755813888 9223372036854775807 \
                       -9223372036854775808 18446744073709551615 18446744073709551616 0x 0xffff 08 1e300";
const ODDITIES: &[&str] = &[
    "void", "{}", "[]", "\"\"", "&", "*", "\"", "'", "\\", "#", "`", "\n", "\r", "\0", "é", "😀", "\u{feff}",
    "null",
];

/// Words, and every other character by itself.
fn pieces(text: &str) -> Vec<&str> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn text(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut text = String::from_utf8_lossy(input).into_owned();
    for _ in 0..=random.u8(..4) / 2 {
        text = if random.u8(..5) == 0 { change_line(&text, random) } else { change_piece(&text, random) };
    }
    text.into_bytes()
}

fn change_piece(text: &str, random: &mut Rng) -> String {
    let mut pieces = pieces(text);
    let mut any = |is_wanted: fn(char) -> bool| {
        random.choice((0..pieces.len()).filter(|&at| pieces[at].starts_with(is_wanted)).collect::<Vec<_>>())
    };
    let is_solid = |letter: char| !letter.is_whitespace();
    let (Some(at), Some(other)) = (any(is_solid), any(is_solid)) else { return ODDITIES.concat() };
    let (word, other_word) = (any(is_in_word).unwrap_or(at), any(is_in_word).unwrap_or(other));
    let number = any(|letter| letter.is_ascii_digit()).unwrap_or(at);
    match random.u8(..16) {
        0 => pieces.truncate(at),
        1 => pieces[at] = "",
        2 => pieces.swap(at, other),
        3 | 4 => pieces[at] = pieces[other],
        5 | 6 => pieces[at] = ODDITIES[random.usize(..ODDITIES.len())],
        7 => {
            let stretch = pieces[at..].iter().take(random.usize(1..6)).copied().collect::<Vec<_>>();
            pieces.splice(at..at, stretch.repeat(1 << random.u8(..11)));
        }
        8..=11 => pieces[word] = pieces[other_word],
        _ => pieces[number] = random.choice(NUMBERS.split(' ').collect::<Vec<_>>()).unwrap_or_default(),
    }
    pieces.concat()
}

fn change_line(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
    match random.u8(..3) {
        0 => drop(lines.remove(at)),
        1 => lines.swap(at, other),
        _ => lines.insert(at, lines[other]),
    }
    lines.join("\n")
}

/// Bytes keep their places, since a place is a field.
pub fn bytes(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    bytes.extend(bytes.is_empty().then_some(0));
    for _ in 0..1 << random.u8(..5) {
        // Headers come first, and have most of the fields.
        let end = random.usize(1..=bytes.len());
        bytes[random.usize(..end)] = [0, 1, 2, 0xff, random.u8(..32), random.u8(..)][random.usize(..6)];
    }
    bytes
}
