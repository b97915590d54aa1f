//! One packet, header by header, with each header's bytes beside its fields.

use std::ops::Range;

use engine::wire::{Field, Frame, Layer};
use yew::prelude::*;

/// A longer layer is the payload, whose bytes go under it in a box that scrolls.
const LONGEST_HEADER: usize = 40;
const SHORTEST_TEXT: usize = 3;
const LONGEST_TEXT: usize = 80;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub frame: Frame,
}

#[component]
pub(super) fn Inspector(props: &Props) -> Html {
    // By name, so that the same field stays marked from one packet to the next.
    let pointed = use_state_eq(|| ("", ""));
    let field = |layer: &Layer, field: &Field| {
        let (key, setter) = ((layer.name, field.name), pointed.setter());
        let point = Callback::from(move |()| setter.set(key));
        html! {
            <button class={classes!("field", (*pointed == key).then_some("pointed"))}
                onpointermove={point.reform(drop)} onclick={point.reform(drop)} onfocus={point.reform(drop)}>
                <span>{field.name}</span>{" "}<span class="value">{&field.value}</span>
            </button>
        }
    };
    let layer = |layer: &Layer| {
        let marked = layer.fields.iter().find(|field| *pointed == (layer.name, field.name));
        let marked = marked.map_or(layer.bytes.end..layer.bytes.end, |field| field.bytes.clone());
        let hex = |range: Range<usize>| hex(props.frame.bytes.get(range).unwrap_or_default());
        let is_long = layer.bytes.len() > LONGEST_HEADER;
        html! {
            <div class={classes!("layer", is_long.then_some("long"))} role="group" aria-label={layer.name}>
                <p class="layer-name"><strong>{layer.name}</strong>{" "}<small>{layer.title}</small></p>
                <div class="layer-fields">{for layer.fields.iter().map(|entry| field(layer, entry))}</div>
                <p class="layer-bytes" tabindex={is_long.then_some("0")}>
                    {hex(layer.bytes.start..marked.start)}
                    if !marked.is_empty() { <mark>{hex(marked.clone()).trim_end()}</mark>{" "} }
                    {hex(marked.end..layer.bytes.end)}
                </p>
                if layer.name == "Payload" && let Some(text) = props.frame.bytes.get(layer.bytes.clone()).and_then(as_text) {
                    <p class="layer-text">{"As text: "}<code>{text}</code></p>
                }
            </div>
        }
    };
    html! {
        <div class="inspector" role="group" aria-label="Inspector">{for props.frame.layers.iter().map(layer)}</div>
    }
}

/// How a payload begins, if that is words.
fn as_text(bytes: &[u8]) -> Option<String> {
    let is_printable = |byte: &&u8| byte.is_ascii_graphic() || **byte == b' ';
    let text: String =
        bytes.iter().take(LONGEST_TEXT).take_while(is_printable).map(|&byte| char::from(byte)).collect();
    (text.len() >= SHORTEST_TEXT).then_some(text)
}

fn hex(bytes: &[u8]) -> String {
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15), ' ']).collect()
}
