//! The workbench. It has no global state, key listener, storage or address of its own, so a page can
//! hold several. Its panels only draw a [`Bench`] and send it actions. `fabric` is a page of its own, with no bench.

mod actors;
mod cluster;
mod code;
mod course;
mod download;
mod editor;
mod explanations;
mod fabric;
mod help;
mod parts;
mod picker;
mod pictures;
mod sandbox;
mod side;
mod timeline;
mod transport;
mod variables;
mod verdict;
mod versions;

use std::rc::Rc;

use engine::{Lesson, Session};
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement};
use yew::prelude::*;

use crate::crash;
use crate::jobs::Job;
use crate::model::commands::{COMMANDS, Command};
use crate::model::news::News;
use crate::model::record::Record;
use crate::model::sandbox::{Export, SandboxAction};
use crate::model::trim::Trim;
use crate::model::visit::Visit;
use crate::model::{Action, Bench, Subject};
use parts::View;

const COMPILE_DELAY_MILLISECONDS: u32 = 350;

pub(crate) use download::{Download, save_file};
pub(crate) use fabric::FabricBench;
pub(crate) use picker::{DropZone, FilePicker, Picker};

/// How a subject is opened, saved and laid out.
pub(crate) trait Layout: Subject + Sized {
    /// What is fetched for it.
    type Source;
    type Saved: Record;

    fn open(source: Rc<Self::Source>, saved: Self::Saved) -> Self;

    fn saved(&self) -> &Self::Saved;

    fn draw(view: View<Self>, exit: &Html, on_download: &Callback<Download>) -> Html;

    /// The name and contents of a download that only this subject has.
    fn export(_bench: &Bench<Self>, _export: &Export) -> Option<(String, Vec<u8>)> {
        None
    }

    /// The number of the job that it wants done.
    fn wanted_job(&self) -> Option<u32>;

    fn start_job(&self, number: u32, send: &Callback<Action>) -> Job;
}

/// Something large as a property: equal only to itself.
pub(crate) struct Shared<T>(pub Rc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Shared(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// `source`, `restored`, `visit` and `trim` are read once: give the workbench a key to change them.
#[derive(Properties)]
pub(crate) struct Props<S: Layout> {
    pub source: Shared<S::Source>,
    pub restored: Rc<S::Saved>,
    pub on_save: Callback<S::Saved>,
    /// Takes the focus on arrival, so that the keys work at once.
    pub autofocus: bool,
    /// Where to go next, shown once a lesson is complete.
    pub exit: Html,
    /// A shared run to open. Its record is saved only once the reader has changed something.
    #[prop_or_default]
    pub visit: Option<Shared<Visit>>,
    /// A lesson that is not built in, and so travels in its links.
    #[prop_or_default]
    pub folder: Option<Shared<Lesson>>,
    #[prop_or_default]
    pub trim: Trim,
    #[prop_or_default]
    pub on_ready: Callback<Remote>,
    #[prop_or_default]
    pub on_news: Option<Callback<News>>,
}

impl<S: Layout> Props<S> {
    fn folder(&self) -> Option<Rc<Lesson>> {
        self.folder.clone().map(|lesson| lesson.0)
    }
}

impl<S: Layout> PartialEq for Props<S> {
    fn eq(&self, other: &Self) -> bool {
        self.exit == other.exit && self.on_save == other.on_save
    }
}

pub(crate) enum Message {
    Act(Action),
    /// An animation frame, with its time.
    Frame(f64),
    Download(Download),
    Describe(Callback<Visit>),
    TakeFocus,
    /// Calls back once no seek or replay is under way.
    WhenSettled(Callback<()>),
}

/// Works a workbench from outside.
pub(crate) type Remote = Callback<Message>;

pub(crate) struct Workbench<S: Layout> {
    bench: Bench<S>,
    send: Callback<Action>,
    root: NodeRef,
    last_saved: S::Saved,
    compile_timer: Option<Timeout>,
    frame: Option<AnimationFrame>,
    play_started: Option<f64>,
    job: Option<(u32, Job)>,
    had_focus: bool,
    saves: bool,
    /// The position and length that the news last gave.
    told: Option<(usize, usize)>,
    waiting: Vec<Callback<()>>,
}

impl<S: Layout> Component for Workbench<S> {
    type Message = Message;
    type Properties = Props<S>;

    fn create(context: &Context<Self>) -> Self {
        let props = context.props();
        let subject = S::open(props.source.0.clone(), S::Saved::clone(&props.restored));
        let mut bench = Bench::unstarted(subject, js_sys::Date::now, crash::witness(props.folder()));
        if let Some(visit) = &props.visit {
            bench.arrive(&visit.0);
            if *props.restored != S::Saved::default() {
                bench.notice.get_or_insert("What you changed here before is in the menu of versions.".into());
            }
        } else if crash::take_caution() {
            // Starting it again would crash again, and the code could never be changed.
            bench.notice = Some("The lab stopped while it started this code, so it has not tried again. Edit the code, or press Step.".into());
        } else {
            bench.apply(Action::Compile);
        }
        bench.set_trim(props.trim.clone());
        Workbench {
            last_saved: bench.subject.saved().clone(),
            bench,
            saves: props.visit.is_none(),
            told: None,
            waiting: Vec::new(),
            send: context.link().callback(Message::Act),
            root: NodeRef::default(),
            compile_timer: None,
            frame: None,
            play_started: None,
            job: None,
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
            Message::Describe(reply) => {
                self.bench.apply(Action::Compile);
                reply.emit(self.bench.visit().with_folder(context.props().folder().as_deref()));
                return true;
            }
            Message::TakeFocus => {
                focus(&self.root);
                return false;
            }
            Message::WhenSettled(reply) => {
                self.waiting.push(reply);
                return true;
            }
            Message::Download(file) => match file.save(&self.bench) {
                Ok(None) => return false,
                Ok(remark) => Action::Notify(remark),
                Err(_) => Action::Notify(Some("The browser refused the download.".into())),
            },
        };
        if let Action::Edit(_) | Action::Sandbox(SandboxAction::Host(..) | SandboxAction::Settings(_)) =
            action
        {
            let send = self.send.clone();
            self.compile_timer =
                Some(Timeout::new(COMPILE_DELAY_MILLISECONDS, move || send.emit(Action::Compile)));
        }
        let (is_tick, position) = (matches!(action, Action::Tick(_)), self.bench.position());
        self.saves |= action.changes_work();
        self.bench.apply(action);
        self.save(context);
        self.animate(context);
        let wanted = self.bench.subject.wanted_job();
        if wanted != self.job.as_ref().map(|(number, _)| *number) {
            self.job = wanted.map(|number| (number, self.bench.subject.start_job(number, &self.send)));
        }
        // Most frames of a slow run only wait.
        !(is_tick && self.bench.playing.is_some() && self.bench.position() == position)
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
        let commands = COMMANDS.iter().map(|entry| entry.command);
        let commands: Vec<Command> = commands.filter(|&command| self.bench.subject.offers(command)).collect();
        html! {
            <div class="workbench" ref={self.root.clone()} tabindex="-1" {onkeydown} {onclick}>
                {S::draw(view, &context.props().exit, &context.link().callback(Message::Download))}
                <help::Help open={self.bench.help_open} {commands} on_close={view.on(Action::CloseHelp)} />
            </div>
        }
    }

    /// A control that vanishes takes the focus, and with it the keys, out of the workbench.
    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first {
            self.animate(context);
            context.props().on_ready.emit(context.link().callback(|message| message));
        }
        self.tell(context);
        if self.had_focus && !holds_focus(&self.root) {
            focus(&self.root);
        }
    }
}

impl<S: Layout> Workbench<S> {
    fn save(&mut self, context: &Context<Self>) {
        if self.saves && self.last_saved != *self.bench.subject.saved() {
            self.last_saved = self.bench.subject.saved().clone();
            context.props().on_save.emit(self.last_saved.clone());
        }
    }

    fn tell(&mut self, context: &Context<Self>) {
        let mut news = self.bench.subject.take_news();
        let (step, steps) = (self.bench.position(), self.bench.session.as_ref().map_or(0, Session::length));
        if let Some(on_news) = &context.props().on_news {
            if self.told.replace((step, steps)) != Some((step, steps)) {
                let sentence = self.bench.last_step().map(|step| format!("{} {}", step.actor, step.sentence));
                news.insert(0, News::Step { step, steps, sentence: sentence.unwrap_or_default() });
            }
            news.into_iter().for_each(|news| on_news.emit(news));
        }
        if !self.bench.playing.as_ref().is_some_and(|playing| playing.is_travelling()) {
            self.waiting.drain(..).for_each(|reply| reply.emit(()));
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
        Command::Run => "dialog, textarea, input:not([type=range]), select, button, summary",
        Command::Step | Command::Back => "dialog, textarea, input, select",
        _ => "dialog, textarea, input[type=text], select",
    };
    is_inside(event, owners)
}

fn is_inside(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.and_then(|target| target.closest(selector).ok().flatten()).is_some()
}
