//! The code panel: files, the editor, compile messages and who moves next.

use std::rc::Rc;

use cvm::{Diagnostic, Severity};
use engine::view::Status;
use engine::{Place, StartError};
use web_sys::Element;
use yew::prelude::*;

use super::actors;
use super::editor::{Editor, Mark, MarkKind};
use super::parts::{View, spoken};
use crate::markdown::sentence;
use crate::model::{Action, Bench};

const MAX_DIAGNOSTICS: usize = 30;
/// Characters of a long line shown on each side of the caret.
const EXCERPT_REACH: usize = 60;

/// `head` goes beside the tabs, `bar` under them, and `foot` above who moves next.
pub(super) fn panel(view: View, head: Html, bar: Html, foot: Html) -> Html {
    let bench = view.bench;
    let files = bench.subject.tabs();
    let has_read_only = files.iter().any(|file| !bench.subject.can_edit(file));
    let tab = |file: &String| {
        let label = html! {
            <>
                <FileName name={file.clone()} is_open={*file == bench.file} />
                if has_read_only && can_edit(bench, file) { {pencil()} }
            </>
        };
        (label, *file == bench.file, Action::OpenFile(file.clone()))
    };
    html! {
        <section class={classes!("panel", "code", (!bench.trim.shows("code")).then_some("codeless"))} aria-label="Code">
            <div class="panel-head">{view.tabs("Files", files.iter().map(tab).collect())}{head}</div>
            <div class="versions">{bar}</div>
            <div class="editors" role="tabpanel" aria-label="Source">
                {for files.iter().map(|file| editor(view, file))}
            </div>
            {diagnostics(view)}
            <div aria-live="polite">
                if let Some(notice) = &bench.notice {
                    <p class="banner info">
                        <span>{sentence(notice)}</span>
                        {view.close_button("Dismiss", Action::Notify(None))}
                    </p>
                }
            </div>
            {foot}
            {actors::cards(view)}
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct FileNameProps {
    name: AttrValue,
    is_open: bool,
}

/// Among many tabs, the open one scrolls into view.
#[component]
fn FileName(props: &FileNameProps) -> Html {
    let node = use_node_ref();
    use_effect_with((props.is_open, props.name.clone()), {
        let node = node.clone();
        move |&(is_open, _)| {
            let tab = node.cast::<Element>().filter(|_| is_open).and_then(|name| name.parent_element());
            if let Some((row, tab)) = tab.as_ref().and_then(|tab| tab.parent_element()).zip(tab) {
                let (outer, inner) = (row.get_bounding_client_rect(), tab.get_bounding_client_rect());
                let excess = (inner.right() - outer.right()).max(0.0).min(inner.left() - outer.left());
                row.scroll_by_with_x_and_y(excess, 0.0);
            }
        }
    });
    html! { <span ref={node}>{&props.name}</span> }
}

fn pencil() -> Html {
    html! {
        <svg class="pencil" viewBox="0 0 12 12" aria-hidden="true">
            <path d="M1.5 10.5l.7-2.7 6.3-6.3 2 2-6.3 6.3z" />
        </svg>
    }
}

fn can_edit(bench: &Bench, file: &str) -> bool {
    bench.subject.can_edit(file) && !bench.trim.is_read_only
}

/// Every file keeps its editor while hidden, and so its scroll position and undo history.
fn editor(view: View, file: &str) -> Html {
    let bench = view.bench;
    let folds = bench.folds.cover(file).then_some(&bench.folds);
    let shown = |text: &str| folds.map_or_else(|| text.to_owned(), |folds| folds.fold(text));
    let text = shown(bench.subject.text(file));
    let numbers: Option<Rc<[u32]>> = folds.map(|folds| folds.numbers(&text).into());
    // The editor counts in rows, and a hidden line is on its placeholder's.
    let row =
        |line: u32| numbers.as_ref().map_or(line, |numbers| numbers.partition_point(|&it| it <= line) as u32);
    let marks: Vec<Mark> =
        marks(bench, file).into_iter().map(|mark| Mark { line: row(mark.line), ..mark }).collect();
    let breakpoints = bench.breakpoints.get(file).into_iter().flatten().map(|&line| row(line));
    let mut reveal = bench.reveal.clone().filter(|reveal| reveal.location.file == file);
    reveal.iter_mut().for_each(|reveal| reveal.location.line = row(reveal.location.line));
    html! {
        <Editor
            key={file}
            file={file.to_owned()}
            {text}
            original={bench.subject.original(file).map(shown)}
            revision={bench.text_revision}
            editable={can_edit(bench, file)}
            shown={file == bench.file}
            {marks}
            breakpoints={breakpoints.collect::<std::collections::BTreeSet<_>>()}
            {reveal}
            numbers={numbers.clone()}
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
    for explanation in &bench.scene.explanations {
        let Place { location, length, .. } = &explanation.place;
        let is_error = !explanation.is_warning;
        add(location, MarkKind::Message { column: location.column, length: *length, is_error });
    }
    for actor in &bench.scene.actors {
        // A thread that is in a helper stands on the line that called it.
        let shown = actor.frames.iter().position(|frame| frame.stepped).unwrap_or(0);
        for (depth, frame) in actor.frames.iter().enumerate() {
            add(
                &frame.location,
                MarkKind::Thread { lane: bench.lane(&actor.name), is_caller: depth > 0 && depth != shown },
            );
        }
    }
    if let Some(step) = bench.last_step() {
        for store in &step.stores {
            let (target, value) = (store.target.clone(), store.value.clone());
            add(&store.location, MarkKind::Store { lane: bench.lane(&step.actor), target, value });
        }
    }
    if let Some((location, text)) = bench.posted_here() {
        add(&location, MarkKind::Posted(text));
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
