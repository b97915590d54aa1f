//! P_Key tables that can be edited in place, the subnet manager's traps, and IPoIB's broadcast groups.

use engine::view::{BroadcastGroup, PKeyTable, Trap};
use engine::{Input, Inputs};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::model::course::{Course, LessonAction};
use crate::workbench::parts::{View, flag, remainder, spoken};

const MAX_ENTRIES: usize = 8;
const MAX_TRAPS: usize = 6;

pub(super) fn tables(view: View<Course>, tables: &[PKeyTable]) -> Html {
    let course = view.subject();
    let offered = || course.scenario().inputs.iter().filter_map(|name| course.lesson.input(name));
    let rows = tables.iter().map(|table| {
        let input = offered().find(|input| input.pkeys_of.as_ref() == Some(&table.host));
        // While the code does not compile, the run's tables lag behind what is typed.
        let keys = input.map_or(table.keys.clone(), |input| Input::entries(course.input_value(&input.name)));
        (table, input, keys)
    });
    let rows: Vec<_> = rows.collect();
    let longest = rows.iter().map(|(_, _, keys)| keys.len()).max().unwrap_or(0);
    let width = longest.min(MAX_ENTRIES);
    html! {
        <>
            <table class="pkeys">
                <thead>
                    <tr>
                        <th scope="col">{"Port"}</th>
                        for index in 0..width { <th scope="col">{format!("Entry {index}")}</th> }
                        <th scope="col" title="bad_pkey_cntr">{"Bad keys"}</th>
                    </tr>
                </thead>
                <tbody>
                    for (table, input, keys) in rows {
                        <tr key={table.host.as_str()}>
                            <th scope="row">{host_name(view, &table.host)}{" "}<small>{&table.address}</small></th>
                            for index in 0..width { {entry(view, table, input, index, keys.get(index).copied().unwrap_or(0))} }
                            <td class={classes!("counter", (table.dropped > 0).then_some("bad"), table.has_just_dropped.then_some("changed"))}>
                                <b>{table.dropped}</b>
                            </td>
                        </tr>
                    }
                </tbody>
            </table>
            {remainder(longest, width)}
            for table in tables {
                if let Some((qp, index)) = table.user.filter(|&(_, index)| usize::from(index) >= width) {
                    <p class="footnote">{format!("{}'s {qp} uses entry {index}.", table.host)}</p>
                }
            }
        </>
    }
}

/// A host whose program takes part in the run has that thread's colour and shape.
fn host_name(view: View<Course>, host: &str) -> Html {
    match view.bench.scene.actors.iter().any(|actor| actor.name == host) {
        true => view.general().actor(host),
        false => html! { {host} },
    }
}

fn entry(view: View<Course>, table: &PKeyTable, input: Option<&Input>, index: usize, key: u16) -> Html {
    let is_here = |other: u16| usize::from(other) == index;
    let name = format!("{}, entry {index}", table.host);
    let (class, membership) = match PKeyTable::is_full(key) {
        Some(true) => ("full", "full"),
        Some(false) => ("limited", "limited"),
        None if key == 0 => ("unused", "unused"),
        None => ("unused", "invalid"),
    };
    let body = match input {
        None => html! { <><code>{hex(key)}</code>{" "}<small>{membership}</small></> },
        Some(input) => {
            let (input, value) = (input.clone(), view.subject().input_value(&input.name));
            let send = view.send.clone();
            let on_type = Callback::from(move |text: String| {
                let changed = input.with_entry(value, index, &text)?;
                send.emit(LessonAction::SetInputs(Inputs::from([(input.name.clone(), changed)])).into());
                Ok(())
            });
            let flip = on_type.clone();
            html! {
                <>
                    <KeyField label={name.clone()} value={key} {on_type} />
                    if PKeyTable::is_full(key).is_some() {
                        <button title="Flip the membership bit" aria-label={format!("{name}: {membership}")}
                            onclick={move |_| drop(flip.emit(hex(PKeyTable::twin(key))))}>
                            {membership}
                        </button>
                    } else {
                        <small>{membership}</small>
                    }
                </>
            }
        }
    };
    let user = table.user.filter(|(_, used)| is_here(*used));
    html! {
        <td>
            <div class={classes!("entry", class, table.read.is_some_and(is_here).then_some("read"), user.map(|_| "used"))}>
                {body}
                if let Some((qp, _)) = user { <span class="user">{spoken("used by ")}{qp.to_string()}</span> }
            </div>
        </td>
    }
}

fn hex(key: u16) -> String {
    format!("{key:04x}")
}

#[derive(PartialEq, Properties)]
struct KeyFieldProps {
    label: AttrValue,
    value: u16,
    /// Refuses text that is no key, and says why.
    on_type: Callback<String, Result<(), String>>,
}

/// Keeps the text as it is typed until the focus leaves, and then shows the key that is in force.
#[component]
fn KeyField(props: &KeyFieldProps) -> Html {
    let typed = use_state(|| None::<(String, Option<String>)>);
    let (text, error) =
        (*typed).clone().unwrap_or((if props.value == 0 { String::new() } else { hex(props.value) }, None));
    let (on_type, draft) = (props.on_type.clone(), typed.clone());
    let oninput = move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlInputElement>().value();
        draft.set(Some((text.clone(), on_type.emit(text).err())));
    };
    html! {
        <>
            <input type="text" value={text} placeholder="0000" maxlength="6" spellcheck="false" autocomplete="off"
                autocapitalize="off" aria-label={&props.label} aria-invalid={flag(error.is_some())} {oninput}
                onblur={move |_| typed.set(None)} />
            if let Some(error) = error { <span class="complaint error" role="alert">{error}</span> }
        </>
    }
}

pub(super) fn traps(traps: &[Trap]) -> Html {
    let line = |trap: &Trap| {
        let [from, to] = [0, 1].map(|end| {
            let (lid, qp) = trap.ends[end];
            format!("{} (LID {lid}, {qp})", trap.hosts[end])
        });
        html! {
            <p class={classes!("trap", "bad", trap.changed.then_some("changed"))}>
                <b>{format!("Trap {}", trap.number)}</b>
                if trap.count > 1 { <b>{format!(" ×{}", trap.count)}</b> }
                {" bad P_Key "}<code>{format!("{:#06x}", trap.key)}</code>{format!(" from {from} to {to}")}
            </p>
        }
    };
    html! {
        <>
            if traps.is_empty() { <p class="muted">{"No port has reported a bad key."}</p> }
            {for traps.iter().take(MAX_TRAPS).map(line)}
            {remainder(traps.len(), MAX_TRAPS)}
        </>
    }
}

pub(super) fn broadcast(groups: &[BroadcastGroup]) -> Html {
    groups.iter().map(group).collect()
}

fn group(group: &BroadcastGroup) -> Html {
    let member = |(host, key): &(String, u16)| {
        let class = if PKeyTable::is_full(*key) == Some(true) { "full" } else { "limited" };
        html! { <span class={classes!("given", class)}>{host}{" "}<code>{hex(*key)}</code></span> }
    };
    html! {
        <div class="group">
            <p class="members">{for group.members.iter().map(member)}</p>
            <p class="stage"><span aria-hidden="true">{"↓ "}</span>{"IPoIB sets the top bit, and forms "}<code>{&group.mgid}</code></p>
            <p class="mgid">
                for (digits, meaning, is_key) in &group.fields {
                    <span class={is_key.then_some("full")} ~style={format!("flex-grow:{}", digits.len())}>
                        <code>{digits}</code>{" "}<small>{meaning}</small>{" "}
                    </span>
                }
            </p>
            <p class="stage">
                <span aria-hidden="true">{"↓ "}</span>{"rdma_cm reads back "}
                <span class="given full"><code>{hex(group.key)}</code></span>{", for the path and the lookup"}
            </p>
        </div>
    }
}
