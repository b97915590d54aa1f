//! The workbench. It has no global state, key listener, storage or address of its own, so a page can
//! hold several. The modules below only draw a [`Bench`] and send it actions.

mod actors;
mod code;
mod editor;
mod help;
mod inputs;
mod parts;
mod pictures;
mod side;
mod story;
mod timeline;
mod transport;
mod variables;
mod verdict;

use std::rc::Rc;

use engine::{Lesson, Session};
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement};
use yew::prelude::*;

use crate::jobs::Job;
use crate::model::commands::Command;
use crate::model::saved::Saved;
use crate::model::{Action, Bench, CheckState};
use parts::View;

const COMPILE_DELAY_MILLISECONDS: u32 = 350;

/// A lesson as a property: equal only to itself.
#[derive(Clone)]
pub(crate) struct SharedLesson(pub Rc<Lesson>);

impl PartialEq for SharedLesson {
    fn eq(&self, other: &SharedLesson) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// `lesson` and `restored` are read once: give the workbench a key to change them.
#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub lesson: SharedLesson,
    pub restored: Rc<Saved>,
    pub on_save: Callback<Saved>,
    /// Takes the focus on arrival, so that the keys work at once.
    pub autofocus: bool,
    /// Where to go next, shown once the lesson is complete.
    pub exit: Html,
}

pub(crate) enum Message {
    Act(Action),
    /// An animation frame, with its time.
    Frame(f64),
    Download,
}

pub(crate) struct Workbench {
    bench: Bench,
    send: Callback<Action>,
    root: NodeRef,
    last_saved: Saved,
    compile_timer: Option<Timeout>,
    frame: Option<AnimationFrame>,
    play_started: Option<f64>,
    check: Option<(u32, Job)>,
    had_focus: bool,
}

impl Component for Workbench {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Workbench {
        let props = context.props();
        let bench = Bench::new(props.lesson.0.clone(), Saved::clone(&props.restored));
        Workbench {
            last_saved: bench.saved.clone(),
            bench,
            send: context.link().callback(Message::Act),
            root: NodeRef::default(),
            compile_timer: None,
            frame: None,
            play_started: None,
            check: None,
            had_focus: props.autofocus,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        self.had_focus = holds_focus(&self.root);
        let action = match message {
            Message::Act(action) => action,
            Message::Frame(now) => {
                self.frame = None;
                Action::Tick(now - *self.play_started.get_or_insert(now))
            }
            Message::Download => {
                let steps = self.bench.session.as_ref().map_or(&[][..], Session::steps);
                match timeline::download(&self.bench.lesson.about().id, steps) {
                    Ok(()) => return false,
                    Err(_) => Action::Notify(Some("The browser refused the download.".into())),
                }
            }
        };
        if let Action::Edit(_) = action {
            let send = self.send.clone();
            self.compile_timer =
                Some(Timeout::new(COMPILE_DELAY_MILLISECONDS, move || send.emit(Action::Compile)));
        }
        self.bench.apply(action);
        self.save(context);
        self.animate(context);
        self.keep_checking();
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let view = View { bench: &self.bench, send: &self.send };
        let send = self.send.clone();
        let onkeydown = move |event: KeyboardEvent| {
            if let Some(command) = command_for(&event).filter(|&command| !is_taken(&event, command)) {
                event.prevent_default();
                send.emit(Action::Command(command));
            }
        };
        // A clicked button gives the focus back, or Space would press it again instead of running.
        let root = self.root.clone();
        let onclick = move |event: MouseEvent| {
            if event.detail() > 0 && is_inside(&event, "button") && !is_inside(&event, "dialog") {
                focus(&root);
            }
        };
        html! {
            <div class="workbench" ref={self.root.clone()} tabindex="-1" {onkeydown} {onclick}>
                <div class="panels">
                    {story::panel(view, &context.props().exit)}
                    {code::panel(view)}
                    {side::panel(view)}
                    {timeline::panel(view, context.link().callback(|_| Message::Download))}
                    {transport::bar(view)}
                </div>
                <help::Help open={self.bench.help_open} on_close={view.on(Action::CloseHelp)} />
            </div>
        }
    }

    /// A control that vanishes takes the focus, and with it the keys, out of the workbench.
    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if self.had_focus && !holds_focus(&self.root) {
            focus(&self.root);
        }
    }
}

impl Workbench {
    fn save(&mut self, context: &Context<Self>) {
        if self.last_saved != self.bench.saved {
            self.last_saved = self.bench.saved.clone();
            context.props().on_save.emit(self.bench.saved.clone());
        }
    }

    fn animate(&mut self, context: &Context<Self>) {
        if self.bench.playing.is_none() {
            (self.frame, self.play_started) = (None, None);
        } else if self.frame.is_none() {
            let link = context.link().clone();
            self.frame = Some(request_animation_frame(move |now| link.send_message(Message::Frame(now))));
        }
    }

    fn keep_checking(&mut self) {
        let number = self.bench.check_number;
        if !matches!(self.bench.check, CheckState::Running(_)) {
            self.check = None;
        } else if self.check.as_ref().is_none_or(|&(running, _)| running != number) {
            let on_update = self.send.reform(move |update| Action::Checked(number, update));
            self.check =
                Some((number, Job::start(self.bench.lesson.clone(), self.bench.check_task(), on_update)));
        }
    }
}

fn holds_focus(node: &NodeRef) -> bool {
    // Unlike `:focus-within`, this is still true while the window is in the background.
    let active = gloo::utils::document().active_element();
    node.cast::<Element>().is_some_and(|element| {
        element.matches(":focus-within").unwrap_or(false) || element.contains(active.as_deref())
    })
}

fn focus(node: &NodeRef) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    node.cast::<HtmlElement>().and_then(|element| element.focus_with_options(&options).ok());
}

fn command_for(event: &KeyboardEvent) -> Option<Command> {
    let ignored = event.alt_key() || event.is_composing() || event.default_prevented();
    Command::for_key(&event.key(), event.ctrl_key() || event.meta_key()).filter(|_| !ignored)
}

/// Whether the focused control has its own use for the key.
fn is_taken(event: &KeyboardEvent, command: Command) -> bool {
    let owners = match command {
        _ if command.works_while_typing() => "dialog",
        Command::Run => "dialog, textarea, input[type=text], select, button, summary",
        Command::Step | Command::Back => "dialog, textarea, input, select",
        _ => "dialog, textarea, input[type=text], select",
    };
    is_inside(event, owners)
}

fn is_inside(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.and_then(|target| target.closest(selector).ok().flatten()).is_some()
}
