//! Pictures of watched C expressions: fields, a stacked bar and bits.

use engine::view::{Freshness, Reading};
use yew::prelude::*;

use crate::format::{grouped, hex, pattern};
use crate::markdown::sentence;
use crate::workbench::parts::spoken;

/// Past this ratio between its parts, a bar is drawn on a logarithmic scale.
const MAX_LINEAR_RATIO: i128 = 24;

fn state(reading: &Reading) -> Classes {
    let freshness = match reading.freshness {
        Freshness::Live => None,
        Freshness::Last => Some("last"),
        Freshness::Pending | Freshness::Unavailable => Some("absent"),
    };
    classes!(freshness, reading.changed.then_some("changed"))
}

fn value(reading: &Reading) -> Html {
    let text = match (reading.freshness, reading.number) {
        (Freshness::Pending, _) => "not yet".to_owned(),
        (Freshness::Unavailable, _) => "unavailable".to_owned(),
        // Enumerators and pointers keep the engine's spelling.
        (_, Some(number)) if reading.text == number.to_string() => grouped(number),
        _ => reading.text.clone(),
    };
    let title = match reading.freshness {
        Freshness::Live => reading.expression.clone(),
        Freshness::Last => format!("{}: its last value", reading.expression),
        Freshness::Pending | Freshness::Unavailable => format!("{}: {}", reading.expression, reading.text),
    };
    html! { <span class="value" {title}>{text}if reading.changed { {spoken(" (changed)")} }</span> }
}

fn value_and_hex(reading: &Reading) -> Html {
    html! {
        <span class="values">
            {value(reading)}
            if let Some(number) = reading.number { {" "}<span class="hex">{hex(number, reading.bits)}</span> }
        </span>
    }
}

pub(super) fn fields(rows: &[Reading]) -> Html {
    html! {
        <dl class="readings">
            for row in rows {
                <div class={state(row)}><dt>{sentence(&row.label)}</dt><dd>{value(row)}</dd></div>
            }
        </dl>
    }
}

pub(super) fn bar(parts: &[Reading], total: &Reading) -> Html {
    let sizes = || parts.iter().filter_map(|part| part.number).filter(|&size| size > 0);
    let to_scale = sizes().max().unwrap_or(0) <= sizes().min().unwrap_or(0) * MAX_LINEAR_RATIO;
    let segment = |part: &Reading| {
        let size = part.number.unwrap_or(0).max(0);
        let weight = if to_scale { size } else { (size + 1).ilog2().into() };
        html! {
            <div class={classes!("segment", state(part))} ~style={format!("flex-grow:{}", weight.max(1))}>
                <span>{sentence(&part.label)}</span>{" "}{value(part)}
            </div>
        }
    };
    let sum: Option<i128> = parts.iter().map(|part| part.number).sum();
    html! {
        <>
            <div class="bar">{for parts.iter().map(segment)}</div>
            <p class={classes!("reading", state(total))}>
                <span>{sentence(&total.label)}if !to_scale { <small>{" (parts not to scale)"}</small> }</span>
                {" "}{value_and_hex(total)}
            </p>
            if let (Some(sum), Some(held)) = (sum, total.number) {
                if sum != held {
                    <p class="mismatch">
                        {format!("≠ The parts add up to {}, but ", grouped(sum))}
                        <code>{&total.expression}</code>{format!(" holds {}.", grouped(held))}
                    </p>
                }
            }
        </>
    }
}

pub(super) fn bits(rows: &[Reading]) -> Html {
    html! {
        <>
            for row in rows {
                <p class={classes!("reading", state(row))}>
                    <span>{sentence(&row.label)}</span>{" "}{value_and_hex(row)}
                </p>
                {word(row)}
            }
            <p class="bit-scale" aria-hidden="true">
                <span>{"↑ sign bit"}</span><span>{"bit 0 ↑"}</span>
            </p>
        </>
    }
}

fn word(row: &Reading) -> Html {
    let width = if row.bits > 32 { 64 } else { 32 };
    let word = row.number.map(|number| pattern(number, width));
    let cell = |bit: u32| {
        let is_set = word.map(|word| word >> bit & 1 == 1);
        let class = classes!((is_set == Some(true)).then_some("set"), (bit == width - 1).then_some("sign"));
        html! { <span {class} title={format!("bit {bit}")}>{is_set.map(u8::from)}</span> }
    };
    let label = word.map_or("no value".to_owned(), |word| format!("binary {word:b}"));
    html! { <div class="word" role="img" aria-label={label}>{for (0..width).rev().map(cell)}</div> }
}
