//! The middle panel: files, versions, the editor, compile messages, the verdict and who moves next.

use cvm::{Diagnostic, Severity};
use engine::StartError;
use engine::view::Status;
use yew::prelude::*;

use super::editor::{Editor, Mark, MarkKind};
use super::parts::{Menu, View, spoken};
use super::{actors, verdict};
use crate::markdown::{Markdown, sentence};
use crate::model::commands::Command;
use crate::model::{Action, Bench};

const MAX_DIAGNOSTICS: usize = 30;
/// Characters of a long line shown on each side of the caret.
const EXCERPT_REACH: usize = 60;

pub(super) fn panel(view: View) -> Html {
    let bench = view.bench;
    let files = bench.scenario().tabs();
    let tab = |file: &String| {
        let label = html! { <>{file}if *file == bench.scenario().editable { {pencil()} }</> };
        (label, *file == bench.file, Action::OpenFile(file.clone()))
    };
    html! {
        <section class="panel code" aria-label="Code">
            <div class="panel-head">
                {view.tabs("Files", files.iter().map(tab).collect())}
                {view.command_button(Command::Check)}
            </div>
            {version_bar(view)}
            <div class="editors" role="tabpanel" aria-label="Source">
                {for files.iter().map(|file| editor(view, file))}
            </div>
            {diagnostics(view)}
            <div aria-live="polite">
                if let Some(notice) = &bench.notice {
                    <p class="banner info">
                        <span>{notice}</span>
                        {view.close_button("Dismiss", Action::Notify(None))}
                    </p>
                }
            </div>
            {verdict::region(view)}
            {actors::cards(view)}
        </section>
    }
}

fn pencil() -> Html {
    html! {
        <svg class="pencil" viewBox="0 0 12 12" aria-hidden="true">
            <path d="M1.5 10.5l.7-2.7 6.3-6.3 2 2-6.3 6.3z" />
        </svg>
    }
}

fn version_bar(view: View) -> Html {
    let bench = view.bench;
    let (lesson, file) = (&bench.lesson, &bench.scenario().editable);
    let chosen = bench.version();
    let versions = bench.saved.versions(lesson, file);
    let options: Vec<String> = versions.iter().map(|version| version.title(lesson)).collect();
    let selected = versions.iter().position(|version| *version == chosen);
    let on_choose = view.send.reform(move |index: usize| Action::ChooseVersion(versions[index].clone()));
    let note = match lesson.variant(&chosen.variant) {
        _ if bench.file != *file => format!("This file is read-only. The one to edit is `{file}`."),
        Some(variant) if chosen.draft == 0 => variant.note.clone(),
        _ => "Your draft stays in this menu. Green bars mark the lines that differ from the original."
            .to_owned(),
    };
    html! {
        <div class="versions">
            <label><span>{"Version"}</span><Menu label="Version" {options} {selected} {on_choose} /></label>
            <Markdown text={note} />
            if chosen.draft > 0 {
                {view.button("small", "Revert", Action::Revert)}
            } else if bench.saved.can_undo_revert(file) {
                {view.button("small", "Undo revert", Action::UndoRevert)}
            }
        </div>
    }
}

/// Every file keeps its editor while hidden, and so its scroll position and undo history.
fn editor(view: View, file: &str) -> Html {
    let bench = view.bench;
    html! {
        <Editor
            key={file}
            file={file.to_owned()}
            text={bench.text(file).to_owned()}
            original={bench.original(file).to_owned()}
            revision={bench.text_revision}
            editable={file == bench.scenario().editable}
            shown={file == bench.file}
            marks={marks(bench, file)}
            breakpoints={bench.breakpoints.get(file).cloned().unwrap_or_default()}
            reveal={bench.reveal.clone().filter(|reveal| reveal.location.file == file)}
            send={view.send}
        />
    }
}

fn messages(bench: &Bench) -> &[Diagnostic] {
    let all = match (&bench.failure, &bench.session) {
        (Some(StartError::Compile(diagnostics)), _) => diagnostics,
        (None, Some(session)) => session.warnings(),
        _ => &[],
    };
    &all[..all.len().min(MAX_DIAGNOSTICS)]
}

fn marks(bench: &Bench, file: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut add = |location: &cvm::Location, kind| {
        if location.file == file && !bench.dirty {
            marks.push(Mark { line: location.line, kind });
        }
    };
    for Diagnostic { location, length, severity, .. } in messages(bench) {
        let is_error = *severity == Severity::Error;
        add(location, MarkKind::Message { column: location.column, length: *length, is_error });
    }
    if bench.live().is_none() {
        return marks;
    }
    for actor in &bench.scene.actors {
        for (depth, frame) in actor.frames.iter().enumerate() {
            add(&frame.location, MarkKind::Thread { lane: bench.lane(&actor.name), is_caller: depth > 0 });
        }
    }
    if let Some(step) = bench.last_step() {
        for store in &step.stores {
            let (target, value) = (store.target.clone(), store.value.clone());
            add(&store.location, MarkKind::Store { lane: bench.lane(&step.actor), target, value });
        }
    }
    if let Status::Violated(violation) = &bench.scene.status
        && let Some(location) = &violation.location
    {
        add(location, MarkKind::Violation(violation.kind.title().to_owned()));
    }
    marks
}

fn diagnostics(view: View) -> Html {
    let messages = messages(view.bench);
    html! {
        if !messages.is_empty() {
            <ul class="diagnostics" aria-label="Compiler messages" tabindex="0">
                for message in messages {
                    <li>
                        {diagnostic(view, message)}
                        {for message.notes.iter().map(|note| diagnostic(view, note))}
                    </li>
                }
            </ul>
        }
    }
}

fn diagnostic(view: View, diagnostic: &Diagnostic) -> Html {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "note",
    };
    html! {
        <div class={severity}>
            {view.place(&diagnostic.location, diagnostic.location.to_string())}
            {spoken(":")}{" "}<strong>{severity}{": "}</strong>{sentence(&diagnostic.message)}
            <pre>{excerpt(&diagnostic.source_line, diagnostic.location.column, diagnostic.length)}</pre>
        </div>
    }
}

/// The line, with a caret under the fault. The padding copies the line's tabs, so the two agree.
fn excerpt(line: &str, column: u32, length: u32) -> String {
    let before = column.saturating_sub(1) as usize;
    let indentation = line.chars().take(before).take_while(|character| character.is_whitespace()).count();
    let skipped = before.saturating_sub(EXCERPT_REACH).max(indentation);
    let shown: String = line.chars().skip(skipped).take(2 * EXCERPT_REACH).collect();
    let blank = |character| if character == '\t' { '\t' } else { ' ' };
    let padding: String = shown.chars().take(before - skipped).map(blank).collect();
    format!("{shown}\n{padding}^{}", "~".repeat((length as usize).clamp(1, EXCERPT_REACH) - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_sits_under_the_fault() {
        assert_eq!(excerpt("\tint\tcount x;", 6, 5), "int\tcount x;\n   \t^~~~~");
    }

    #[test]
    fn a_long_line_is_cut_around_the_fault() {
        let line = format!("{}@{}", "a".repeat(5000), "b".repeat(5000));
        let text = excerpt(&line, 5001, 1);
        let (shown, caret) = text.split_once('\n').unwrap();
        assert_eq!(shown.len(), 2 * EXCERPT_REACH);
        assert_eq!(shown.find('@'), caret.find('^'));
    }
}
