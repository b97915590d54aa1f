//! An IPoIB interface's receive path: the adapter's queues above, the driver's requests below, and between them
//! the buffers that both point to.

use engine::view::{BufferState, BufferView, Cell, Descriptor, KernelThreadView, Receive, Ring, Rings};
use yew::prelude::*;

use crate::format::counted;
use crate::markdown::sentence;
use crate::workbench::parts::{View, lane_class, shape, spoken};

/// The top and bottom of each row, in pixels.
type Row = (u32, u32);
const TITLES: Row = (0, 18);
const QUEUES: Row = (20, 56);
const BUFFERS: Row = (90, 138);
const LISTS: Row = (166, 222);
const REQUESTS: Row = (240, 279);
/// In per cent of the width.
const GAP: f32 = 3.0;
const WIDEST_DESCRIPTOR: f32 = 62.0;

/// A stretch of the width, in per cent.
#[derive(Clone, Copy)]
struct Across {
    left: f32,
    width: f32,
}

impl Across {
    const WHOLE: Across = Across { left: 0.0, width: 100.0 };

    /// One of `count` equal parts, with `gap` between them.
    fn part(self, index: usize, count: usize, gap: f32) -> Across {
        let pitch = (self.width + gap) / count.max(1) as f32;
        Across { left: self.left + pitch * index as f32, width: pitch - gap }
    }

    fn centre(self) -> f32 {
        self.left + self.width / 2.0
    }

    fn style(self, (top, bottom): Row) -> String {
        format!("left:{:.1}%;width:{:.1}%;top:{top}px;height:{}px", self.left, self.width, bottom - top)
    }
}

struct Arrow {
    from: (f32, u32),
    to: (f32, u32),
    tone: String,
}

impl Arrow {
    fn line(&self) -> Html {
        let ((x1, y1), (x2, y2)) = (self.from, self.to);
        // It stops short of its head, and meets that upright.
        let (middle, end) = ((y1 + y2) / 2, if y2 > y1 { y2 - 6 } else { y2 + 6 });
        html! { <path class={&self.tone} d={format!("M{x1:.1} {y1}C{x1:.1} {middle} {x2:.1} {middle} {x2:.1} {end}")} /> }
    }

    fn head(&self) -> Html {
        let class = classes!("arrowhead", &self.tone, (self.to.1 < self.from.1).then_some("up"));
        html! { <i {class} ~style={format!("left:{:.1}%;top:{}px", self.to.0, self.to.1)} /> }
    }
}

struct Sheet<'a> {
    rings: &'a Rings,
}

impl Sheet<'_> {
    fn column(&self, ring: usize) -> Across {
        Across::WHOLE.part(ring, self.rings.rings.len(), GAP)
    }

    /// Each ring keeps room for a buffer that has left its slot, so that the others stay put.
    fn buffer(&self, ring: usize, index: usize) -> Across {
        let Ring { buffers, depth, .. } = &self.rings.rings[ring];
        self.column(ring).part(index, buffers.len().max(depth + 1), GAP / 3.0)
    }

    fn receive(&self, ring: usize, index: usize) -> Across {
        self.column(ring).part(index, self.rings.rings[ring].depth, GAP / 3.0)
    }

    fn descriptor(index: usize, count: usize) -> Across {
        let width = (WIDEST_DESCRIPTOR * count as f32).min(100.0);
        Across { left: (100.0 - width) / 2.0, width }.part(index, count, GAP / 2.0)
    }

    fn centre_of(&self, name: &str) -> Option<f32> {
        self.rings.rings.iter().enumerate().find_map(|(ring, own)| {
            Some(self.buffer(ring, own.buffers.iter().position(|buffer| buffer.name == name)?).centre())
        })
    }

    fn arrows(&self, view: View) -> Vec<Arrow> {
        let Rings { requests, lists, rings, .. } = self.rings;
        let mut arrows = Vec::new();
        for (ring, own) in rings.iter().enumerate() {
            for (index, receive) in own.queue.iter().enumerate() {
                let from = (self.receive(ring, index).centre(), QUEUES.1);
                let targets = receive.targets.iter().filter_map(|name| self.centre_of(name));
                arrows.extend(targets.map(|x| Arrow {
                    from,
                    to: (x, BUFFERS.0),
                    tone: tone_of(receive).into(),
                }));
            }
        }
        for (index, list) in lists.iter().enumerate() {
            // A list's addresses matter only until they have been posted.
            for cell in list.cells.iter().filter(|cell| cell.is_pending) {
                let from = (Self::descriptor(index, lists.len()).centre(), LISTS.0);
                let tone = writer_class(view, cell).unwrap_or_default();
                arrows.extend(self.centre_of(&cell.value).map(|x| Arrow { from, to: (x, BUFFERS.1), tone }));
            }
        }
        for (index, request) in requests.iter().enumerate() {
            let from = (Self::descriptor(index, requests.len()).centre(), REQUESTS.0);
            let to = |list| (Self::descriptor(list, lists.len()).centre(), LISTS.1);
            arrows.extend(request.list.map(|list| Arrow {
                from,
                to: to(list),
                tone: owner_class(view, request),
            }));
        }
        arrows
    }

    fn ring(&self, ring: usize, own: &Ring) -> Html {
        let column = self.column(ring);
        html! {
            <div role="group" aria-label={own.title.clone()}>
                <p class="ring-title" ~style={column.style(TITLES)}><b>{&own.title}</b>{" "}<small>{&own.detail}</small></p>
                if own.depth == 0 { <div class="cell vacant" ~style={column.style((QUEUES.0, BUFFERS.1))} /> }
                for index in 0..own.depth { {receive(own.queue.get(index), self.receive(ring, index))} }
                for (index, one) in own.buffers.iter().enumerate() { {buffer(one, self.buffer(ring, index))} }
            </div>
        }
    }
}

pub(super) fn draw(view: View, rings: &Rings) -> Html {
    let sheet = Sheet { rings };
    let arrows = sheet.arrows(view);
    let descriptors = |all: &[Descriptor], row: Row| -> Html {
        let placed =
            all.iter().enumerate().map(|(index, one)| (one, Sheet::descriptor(index, all.len()).style(row)));
        placed.map(|(one, style)| descriptor(view, one, style)).collect()
    };
    let margin = |name: &'static str, top: u32, bottom: u32| {
        html! { <span class="margin" ~style={format!("top:{top}px;height:{}px", bottom - top)}>{name}</span> }
    };
    let faults = rings.rings.iter().flat_map(|ring| &ring.queue).filter_map(|receive| receive.fault.as_ref());
    html! {
        <>
            <p class="completions">
                <span class="muted">{"Completions"}</span>
                for completion in &rings.completions { {" "}<span class="completion">{completion}</span> }
                if rings.completions.is_empty() { {" "}<small>{"none waiting"}</small> }
            </p>
            <div class="rings" ~style={format!("height:{}px", REQUESTS.1)}>
                <svg class="arrows" viewBox={format!("0 0 100 {}", REQUESTS.1)} preserveAspectRatio="none" aria-hidden="true">
                    {for arrows.iter().map(Arrow::line)}
                </svg>
                {for arrows.iter().map(Arrow::head)}
                {margin("Queue", QUEUES.0, QUEUES.1)}
                {margin("Ring", BUFFERS.0, BUFFERS.1)}
                {margin("Work request", LISTS.0, REQUESTS.1)}
                for (index, ring) in rings.rings.iter().enumerate() { {sheet.ring(index, ring)} }
                {descriptors(&rings.lists, LISTS)}
                {descriptors(&rings.requests, REQUESTS)}
                if rings.lists.is_empty() && rings.requests.is_empty() {
                    <p class="cell vacant" ~style={Across::WHOLE.style((LISTS.0, REQUESTS.1))}>
                        {"No request exists just now"}
                    </p>
                }
            </div>
            for fault in faults { <p class="mispost">{"⚠ "}{sentence(fault)}</p> }
        </>
    }
}

fn tone_of(receive: &Receive) -> &'static str {
    if receive.fault.is_some() { "bad" } else { "good" }
}

fn receive(entry: Option<&Receive>, across: Across) -> Html {
    let style = across.style(QUEUES);
    let Some(entry) = entry else { return html! { <div class="cell vacant" ~style={style} /> } };
    let (class, targets) = match entry.targets.is_empty() {
        true => (classes!("cell", "receive", "vacant"), "…".into()),
        false => (classes!("cell", "receive", tone_of(entry)), entry.targets.join(" + ")),
    };
    html! {
        <div {class} ~style={style} title={targets.clone()}>
            {spoken("Receive: ")}
            <small>{entry.fault.as_ref().map(|_| "⚠ ")}{&entry.id}</small>{" "}<b>{targets}</b>
        </div>
    }
}

fn buffer(buffer: &BufferView, across: Across) -> Html {
    let (class, state) = match buffer.state {
        BufferState::Absent => ("vacant", "empty"),
        BufferState::Idle => ("idle", "idle"),
        BufferState::Posted => ("good", "posted"),
        BufferState::Filled => ("strange", "packet"),
        BufferState::Freed => ("bad freed", "freed"),
    };
    let place = buffer.slot.map_or("no slot".into(), |slot| format!("slot {slot}"));
    html! {
        <div class={classes!("cell", "buffer", class)} ~style={across.style(BUFFERS)}>
            <small>{place}</small>{" "}{buffer_name(&buffer.name)}{" "}<small class="state">{state}</small>
        </div>
    }
}

/// Where room is short, the serial number matters more than the rest of the name.
fn buffer_name(name: &str) -> Html {
    let (owner, serial) = name.split_at(name.rfind('-').unwrap_or(0));
    html! { <b class="buffer-name"><span>{owner}</span>{serial}</b> }
}

fn writer_class(view: View, cell: &Cell) -> Option<String> {
    cell.writer.as_ref().map(|writer| lane_class(view.bench.lane(writer)))
}

fn owner_class(view: View, descriptor: &Descriptor) -> String {
    descriptor.owner.as_ref().map_or("neutral".into(), |owner| lane_class(view.bench.lane(owner)))
}

fn descriptor(view: View, descriptor: &Descriptor, style: String) -> Html {
    let field = |cell: &Cell| {
        let class = classes!(
            writer_class(view, cell),
            cell.is_pending.then_some("pending"),
            cell.changed.then_some("fresh")
        );
        html! {
            <p {class}>
                <code class="member">{&cell.label}</code>{" "}<b>{&cell.value}</b>
                if let Some(writer) = &cell.writer {
                    <span class="writer" title={format!("last written by {writer}")}>
                        {spoken(", written by ")}{shape(view.bench.lane(writer), !cell.is_pending)}<span>{writer}</span>
                    </span>
                }
            </p>
        }
    };
    let owner = descriptor.owner.as_ref().map_or("static".into(), |owner| format!("{owner}'s"));
    html! {
        <div class={classes!("descriptor", owner_class(view, descriptor))} ~style={style}>
            <p class="descriptor-name"><code>{&descriptor.name}</code>{" "}<small>{owner}</small></p>
            {for descriptor.cells.iter().map(field)}
        </div>
    }
}

pub(super) fn kernel_threads(view: View, rows: &[KernelThreadView]) -> Html {
    html! {
        <table class="kernel-threads">
            <thead>
                <tr>for heading in ["Thread", "CPU", "State", "Structs on stack"] { <th scope="col">{heading}</th> }</tr>
            </thead>
            <tbody>
                for row in rows {
                    <tr>
                        <th scope="row">{view.actor(&row.name)}if row.is_softirq { <small>{" softirq"}</small> }</th>
                        <td>{row.cpu}</td>
                        <td>{row.state}</td>
                        <td>
                            {counted(row.stack_bytes, "byte")}
                            if row.most_stack_bytes > row.stack_bytes { <small>{format!(" (was {})", row.most_stack_bytes)}</small> }
                        </td>
                    </tr>
                }
            </tbody>
        </table>
    }
}
