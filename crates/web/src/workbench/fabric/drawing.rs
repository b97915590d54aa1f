//! The subnet's picture. What is chosen is drawn over it, so a click never redraws thousands of adapters.

use std::collections::BTreeMap;

use engine::subnet::CableEnd;
use gloo::events::EventListener;
use web_sys::Element;
use yew::prelude::*;

use super::when_some;
use crate::format::counted;
use crate::model::fabric::{Fabric, Layout, Rect, Style};
use crate::workbench::Shared;
use crate::workbench::parts::flag;

/// In tenths of a pixel, in the style sheet's font for labels.
const LETTER_WIDTH: u32 = 66;
/// Past this many pairs of switches the lines are fainter, and past the second left to the chosen switch.
const MANY_TRUNKS: usize = 60;
const MOST_TRUNKS: usize = 5_000;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub fabric: Shared<Fabric>,
    pub selected: Option<usize>,
    pub ends: Option<[CableEnd; 2]>,
    pub route: Vec<[CableEnd; 2]>,
    pub on_select: Callback<usize>,
}

#[component]
pub(super) fn Drawing(props: &Props) -> Html {
    let (frame, canvas) = (use_node_ref(), use_node_ref());
    let room = use_state_eq(|| 0);
    use_effect_with((), {
        let (frame, room) = (frame.clone(), room.setter());
        move |()| {
            let measure =
                move || room.set(frame.cast::<Element>().map_or(0, |frame| frame.client_width() as u32));
            measure();
            let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| measure());
            move || drop(listener)
        }
    });
    let preference = use_state(|| None);
    let laid_out = use_memo((props.fabric.clone(), *preference, *room), |(fabric, preference, room)| {
        let fits = || Layout::new(&fabric.0, Style::Named, *room).width <= room + room / 4;
        let style = preference.unwrap_or_else(|| if fits() { Style::Named } else { Style::Compact });
        (style, Shared(Layout::new(&fabric.0, style, *room).into()))
    });
    let (style, layout): (Style, Shared<Layout>) = (laid_out.0, laid_out.1.clone());
    // A little too wide is shrunk to fit; any more scrolls.
    let width = if layout.0.width <= *room + *room / 4 { *room } else { layout.0.width }.max(1);

    let chosen = props.selected.map(|node| layout.0.rects_of(node)).unwrap_or_default();
    use_effect_with(chosen.first().copied(), {
        let frame = frame.clone();
        move |rect| {
            if let Some((frame, rect)) = frame.cast::<Element>().zip(*rect) {
                let (x, left) = (rect.x as i32, frame.scroll_left());
                if x < left || x + rect.width as i32 > left + frame.client_width() {
                    frame.set_scroll_left(x - frame.client_width() / 2);
                }
            }
        }
    });
    let onclick = when_some(&props.on_select, {
        let (canvas, layout) = (canvas.clone(), layout.0.clone());
        move |event: MouseEvent| {
            let bounds = canvas.cast::<Element>()?.get_bounding_client_rect();
            let place = |client: i32, edge: f64| {
                ((f64::from(client) - edge) * f64::from(layout.width) / bounds.width()) as u32
            };
            layout.node_at(place(event.client_x(), bounds.left()), place(event.client_y(), bounds.top()))
        }
    });
    let is_named = style == Style::Named;
    let toggle = move |_| preference.set(Some(if is_named { Style::Compact } else { Style::Named }));
    html! {
        <section class="tile" aria-label="Drawing">
            <div class="row subnet-legend">
                <p class="muted">
                    {"A box is a switch, with its adapters inside. A thicker line is more cables, and blue is the route. Click any node."}
                    if width > *room && *room > 0 { {" It scrolls sideways."} }
                    if layout.0.trunks.len() > MOST_TRUNKS { {" Only the chosen switch's lines are drawn."} }
                </p>
                <button class="chip" aria-pressed={flag(is_named)} onclick={toggle}>{"Names"}</button>
            </div>
            <div class="subnet-frame" ref={frame} tabindex="0" role="group" aria-label="The subnet">
                <svg ref={canvas} class="subnet-map" width={width.to_string()} {onclick} role="img"
                    viewBox={format!("0 0 {} {}", layout.0.width, layout.0.height)}
                    aria-label="Switches in tiers, with their adapters. Find a node reaches each by keyboard.">
                    if *room > 0 { <Backdrop fabric={props.fabric.clone()} layout={layout.clone()} ~style={style} /> }
                    {highlights(props, &layout.0, &chosen)}
                </svg>
            </div>
        </section>
    }
}

fn highlights(props: &Props, layout: &Layout, chosen: &[Rect]) -> Html {
    let own = layout.trunks.keys().filter(|pair| props.selected.is_some_and(|node| pair.contains(&node)));
    let route: String = props.route.iter().map(|hop| layout.line(hop.map(|end| end.node))).collect();
    let passed = props.route.iter().filter_map(|[_, entry]| layout.rect_of(entry.node));
    let ends = layout.chips().filter(|(end, _)| props.ends.is_some_and(|ends| ends.contains(end)));
    html! {
        <g class="highlights">
            <path class="chosen" d={own.map(|pair| layout.line(*pair)).collect::<String>()} />
            <path class="route" d={route} />
            {for passed.map(|rect| shape("route", rect))}
            {for ends.map(|(_, rect)| shape("route end", rect))}
            {for chosen.iter().map(|rect| shape("chosen", *rect))}
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct BackdropProps {
    fabric: Shared<Fabric>,
    layout: Shared<Layout>,
    style: Style,
}

#[component]
fn Backdrop(BackdropProps { fabric: Shared(fabric), layout: Shared(layout), style }: &BackdropProps) -> Html {
    let mut lines: BTreeMap<u32, String> = BTreeMap::new();
    for (pair, cables) in layout.trunks.iter().filter(|_| layout.trunks.len() <= MOST_TRUNKS) {
        *lines.entry(cables.ilog2() + 1).or_default() += &layout.line(*pair);
    }
    let node = |class, rect: Rect, node: usize, is_labelled: bool| {
        let own = &fabric.nodes[node];
        let is_down = !own.ports.iter().any(|port| port.is_active);
        html! {
            <g class={classes!(class, is_down.then_some("down"))}>
                <title>{&own.name}</title>
                {shape("", rect)}
                if is_labelled { {label(rect, &own.name)} }
            </g>
        }
    };
    html! {
        <g>
            for (width, path) in lines {
                <path class={classes!("trunk", (layout.trunks.len() > MANY_TRUNKS).then_some("faint"))}
                    stroke-width={width.to_string()} d={path} />
            }
            for group in &layout.groups {
                <g>
                    if let Some(switch) = group.switch {
                        {node("switch", group.rect, switch, true)}
                    } else {
                        <g class="switch down">{shape("", group.rect)}{label(group.rect, "no\u{a0}switch")}</g>
                    }
                    if group.chips.len() < group.adapters.len() {
                        <g>
                            <title>{counted(group.adapters.len() as u64, "adapter")}</title>
                            {label(Rect { y: group.rect.y + 14, ..group.rect }, &format!("×{}", group.adapters.len()))}
                        </g>
                    }
                </g>
            }
            {for layout.chips().map(|(end, rect)| node("adapter", rect, end.node, *style == Style::Named))}
        </g>
    }
}

fn shape(class: &'static str, Rect { x, y, width, height }: Rect) -> Html {
    let [x, y, width, height] = [x, y, width, height].map(|number| number.to_string());
    html! { <rect {class} {x} {y} {width} {height} rx="3" /> }
}

fn label(rect: Rect, name: &str) -> Html {
    let (x, y) = (rect.x + rect.width / 2, rect.y + rect.height.min(22) / 2 + 4);
    html! { <text x={x.to_string()} y={y.to_string()}>{shortened(name, ((rect.width - 2) * 10 / LETTER_WIDTH) as usize)}</text> }
}

/// A description is mostly a host's name and its device's, or "MF0;name:model/U1". Names differ at their ends.
fn shortened(name: &str, most: usize) -> String {
    let fits = |text: &&str| text.chars().count() <= most;
    let named = name.strip_prefix("MF0;").and_then(|rest| rest.split(':').next());
    let word = named.or(name.split(' ').next()).unwrap_or(name);
    [named.unwrap_or(name), word].into_iter().find(fits).map_or_else(
        || format!("…{}", word.chars().skip(word.chars().count() + 1 - most).collect::<String>()),
        str::to_owned,
    )
}

#[cfg(test)]
mod tests {
    use super::shortened;

    #[test]
    fn a_label_keeps_what_tells_nodes_apart() {
        assert_eq!(shortened("node07 mlx5_0", 13), "node07 mlx5_0");
        assert_eq!(shortened("node07 mlx5_0", 10), "node07");
        assert_eq!(shortened("MF0;ib5:SX6036/U1", 6), "ib5");
        assert_eq!(shortened("größerer-knoten-17", 6), "…en-17");
    }
}
