//! The form for the cluster's settings.

use engine::verbs::{DeviceKind, LinkLayer};
use yew::prelude::*;

use super::fields::{choice, line, lines, tick};
use crate::model::sandbox::{Sandbox, SandboxAction, Settings};
use crate::workbench::parts::View;

const LINKS: [(LinkLayer, &str); 2] = [(LinkLayer::InfiniBand, "InfiniBand"), (LinkLayer::Roce, "RoCE")];
const DEVICES: [(DeviceKind, &str); 2] = [(DeviceKind::Mlx5, "mlx5"), (DeviceKind::Mthca, "mthca")];
const MTUS: [(Option<u32>, &str); 6] = [
    (None, "Default"),
    (Some(256), "256"),
    (Some(512), "512"),
    (Some(1024), "1024"),
    (Some(2048), "2048"),
    (Some(4096), "4096"),
];
const TIMINGS: [(bool, &str); 2] = [(false, "Kind"), (true, "Hostile")];
const RUNS: [(Option<u32>, &str); 4] =
    [(Some(100), "100"), (None, "1,000"), (Some(10_000), "10,000"), (Some(100_000), "100,000")];

/// A callback that stores its value in one of the settings.
fn set<T: 'static>(view: View<Sandbox>, field: fn(&mut Settings) -> &mut T) -> Callback<T> {
    let settings = view.subject().work.settings.clone();
    view.send.reform(move |value| {
        let mut settings = Box::new(settings.clone());
        *field(&mut settings) = value;
        SandboxAction::Settings(settings).into()
    })
}

pub(super) fn panel(view: View<Sandbox>) -> Html {
    let now = &view.subject().work.settings;
    let gids = "v1-ipv6, v2-ipv6, v1-ipv4, v2-ipv4";
    html! {
        <div class="settings">
            <fieldset class="form">
                <legend class="eyebrow">{"Network"}</legend>
                {choice("Link layer", &LINKS, now.link, set(view, |it| &mut it.link))}
                {choice("MTU", &MTUS, now.mtu, set(view, |it| &mut it.mtu))}
                {line("Loss, in per cent", &now.loss, "0", set(view, |it| &mut it.loss))}
                if now.link == LinkLayer::Roce {
                    <div class="wide">{line("GID table", &now.gids, gids, set(view, |it| &mut it.gids))}</div>
                } else {
                    {lines("Partitions, as in OpenSM's partitions.conf", &now.partitions,
                        "Default=0x7fff : ALL=full;", set(view, |it| &mut it.partitions))}
                    {tick("Allow both P_Keys of a partition", now.allow_both_pkeys, set(view, |it| &mut it.allow_both_pkeys))}
                    {tick("No subnet manager", now.lacks_subnet_manager, set(view, |it| &mut it.lacks_subnet_manager))}
                }
            </fieldset>
            <fieldset class="form">
                <legend class="eyebrow">{"Every host"}</legend>
                {choice("Device", &DEVICES, now.device, set(view, |it| &mut it.device))}
                {line("Locked memory, in KiB", &now.locked_memory, "unlimited", set(view, |it| &mut it.locked_memory))}
                {tick("Refuse an lkey in place of its rkey", now.strict_keys, set(view, |it| &mut it.strict_keys))}
            </fieldset>
            <fieldset class="form">
                <legend class="eyebrow">{"Timing"}</legend>
                {choice("Timing", &TIMINGS, now.is_hostile, set(view, |it| &mut it.is_hostile))}
                {line("Seed", &now.seed, "0", set(view, |it| &mut it.seed))}
                {choice("Runs to find a bad schedule", &RUNS, now.hunt_runs, set(view, |it| &mut it.hunt_runs))}
                <p class="wide muted">
                    {"Hostile timing holds up threads, adapters and packets. The seed decides where, and what is lost."}
                </p>
            </fieldset>
            <fieldset class="form">
                <legend class="eyebrow">{"Exercises"}</legend>
                {tick("Hide explanations", now.hides_explanations, set(view, |it| &mut it.hides_explanations))}
            </fieldset>
            if *now != Settings::default() {
                {view.button("small", "Restore the defaults", SandboxAction::Settings(Box::default()).into())}
            }
        </div>
    }
}
