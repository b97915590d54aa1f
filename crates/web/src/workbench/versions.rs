//! The menu of versions and drafts, and the note on the chosen one.

use yew::prelude::*;

use super::parts::{Menu, View};
use crate::markdown::Markdown;
use crate::model::Action;
use crate::model::drafts::{VersionChange, VersionMenu};

pub(super) fn labelled_menu(
    label: &'static str,
    menu: &VersionMenu,
    on_change: Callback<VersionChange>,
) -> Html {
    let (versions, options): (Vec<_>, Vec<String>) = menu.versions.iter().cloned().unzip();
    let selected = versions.iter().position(|version| *version == menu.chosen);
    let on_choose = on_change.reform(move |index: usize| VersionChange::Choose(versions[index].clone()));
    html! { <label class="version-menu"><span>{label}</span><Menu {label} {options} {selected} {on_choose} /></label> }
}

/// A lesson's menu, and the note with its Revert button.
pub(super) fn menu_and_note(view: View) -> (Html, Html) {
    let versions = view.bench.subject.version_menu();
    let menu = html! {
        if !view.bench.trim.is_read_only { {labelled_menu("Version", &versions, view.send.reform(Action::Version))} }
    };
    let VersionMenu { chosen, mut note, can_undo_revert, .. } = versions;
    let file = view.bench.subject.editable();
    if view.bench.file != file && !view.bench.trim.is_read_only {
        note = format!("This file is read-only. The one to edit is `{file}`.");
    }
    let note = html! {
        <>
            <Markdown text={note} />
            if chosen.draft > 0 {
                {view.button("small", "Revert", Action::Version(VersionChange::Revert))}
            } else if can_undo_revert {
                {view.button("small", "Undo revert", Action::Version(VersionChange::UndoRevert))}
            }
        </>
    };
    (menu, note)
}
