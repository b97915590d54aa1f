//! The menu of versions and drafts, and the note on the chosen one.

use yew::prelude::*;

use super::parts::{Menu, View};
use crate::markdown::Markdown;
use crate::model::Action;
use crate::model::drafts::{VersionChange, VersionMenu};

/// The labelled menu, and the note with its Revert button.
pub(super) fn menu_and_note(view: View, label: &'static str) -> (Html, Html) {
    let VersionMenu { versions, chosen, mut note, can_undo_revert } = view.bench.subject.version_menu();
    let (versions, options): (Vec<_>, Vec<String>) = versions.into_iter().unzip();
    let selected = versions.iter().position(|version| *version == chosen);
    let on_choose =
        view.send.reform(move |index: usize| Action::Version(VersionChange::Choose(versions[index].clone())));
    let file = view.bench.subject.editable();
    if view.bench.file != file && !view.bench.trim.is_read_only {
        note = format!("This file is read-only. The one to edit is `{file}`.");
    }
    let menu = html! {
        if !view.bench.trim.is_read_only {
            <label class="version-menu"><span>{label}</span><Menu {label} {options} {selected} {on_choose} /></label>
        }
    };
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
