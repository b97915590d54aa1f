//! Each host's terminal: what it shows, typing at it, and starting its program.

use engine::Session;
use serde::{Deserialize, Serialize};

use super::Sandbox;
use crate::model::pace::Pace;
use crate::model::{Bench, Subject};

/// Only the end of longer output is drawn, and less of it while it scrolls past.
const SHOWN_BYTES: usize = 50_000;
const SHOWN_BYTES_WHILE_PLAYING: usize = 4_000;
const PREVIEW_BYTES: usize = 2_000;
const MOST_LISTED_FILES: usize = 20;

#[derive(Default)]
pub(crate) struct Terminal {
    /// What was printed, and after each piece the line that was typed there.
    pub pieces: Vec<(String, Option<String>)>,
    pub is_cut: bool,
    pub is_held: bool,
    pub wants_input: bool,
    pub exit_status: Option<i32>,
    pub facts: Vec<(String, String)>,
    pub written: Vec<Written>,
    pub unlisted_files: usize,
}

pub(crate) struct Written {
    pub path: String,
    pub size: usize,
    /// Its beginning, if that is text.
    pub preview: Option<String>,
}

/// A line of input, which a terminal echoes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Typed {
    host: usize,
    position: usize,
    /// How much the host had printed.
    offset: usize,
    line: String,
}

impl Written {
    fn new((path, bytes): (String, Vec<u8>)) -> Written {
        let start = &bytes[..bytes.len().min(PREVIEW_BYTES)];
        let preview = (!start.contains(&0)).then(|| String::from_utf8_lossy(start).into_owned());
        Written { path, size: bytes.len(), preview }
    }
}

impl Sandbox {
    /// Text is read only if the terminals are `in_view`.
    pub(super) fn read_terminals(&mut self, session: &Session, in_view: bool, is_playing: bool) {
        // Acting in the past takes away the steps in which later lines were typed.
        let is_kept =
            |at| at <= session.length() && session.step_to(at).is_none_or(|step| step.actor == "user");
        self.typed.retain(|typed| is_kept(typed.position));
        let terminal = |host| {
            let mut terminal = Terminal {
                is_held: session.is_held(host),
                wants_input: session.wants_input(host),
                exit_status: session.exit_status(host),
                ..Terminal::default()
            };
            if in_view {
                let most = if is_playing { SHOWN_BYTES_WHILE_PLAYING } else { SHOWN_BYTES };
                self.read_output(&mut terminal, session, host, most);
                terminal.facts = session.cluster().device_facts(host);
            }
            if in_view && !is_playing {
                let files = session.written_files(host);
                terminal.unlisted_files = files.len().saturating_sub(MOST_LISTED_FILES);
                terminal.written = files.into_iter().take(MOST_LISTED_FILES).map(Written::new).collect();
            }
            terminal
        };
        self.terminals = (0..session.host_count()).map(terminal).collect();
    }

    fn read_output(&self, terminal: &mut Terminal, session: &Session, host: usize, most: usize) {
        let output = session.output_of(host);
        let mut start = output.ceil_char_boundary(output.len().saturating_sub(most));
        terminal.is_cut = start > 0;
        for typed in
            self.typed.iter().filter(|typed| typed.host == host && typed.position <= session.position())
        {
            if let Some(before) = output.get(start..typed.offset) {
                terminal.pieces.push((before.to_owned(), Some(typed.line.clone())));
                start = typed.offset;
            }
        }
        terminal.pieces.push((output[start..].to_owned(), None));
    }
}

impl Bench<Sandbox> {
    /// A run that was playing, or only waited for this, plays on.
    pub(super) fn intervene(&mut self, intervention: &dyn Fn(&mut Session) -> bool) {
        let plays_on = !self.dirty && (self.playing.is_some() || self.subject.awaits_user);
        let is_done = std::cell::Cell::new(false);
        self.travel(&|session| is_done.set(intervention(session)));
        if is_done.get() {
            let position = self.position();
            self.subject.typed.retain(|typed| typed.position < position);
        } else {
            self.notice = Some("That host takes no input now, since it or its input has ended.".into());
        }
        if plays_on {
            self.play(Pace::Full);
        }
    }

    pub(super) fn type_line(&mut self, host: usize, line: String) {
        self.compile_if_dirty();
        let (line, before) = (line + "\n", self.position());
        self.intervene(&|session| session.type_input(host, line.as_bytes()));
        if let Some(session) = self.live().filter(|session| session.position() > before) {
            let typed =
                Typed { host, position: session.position(), offset: session.output_of(host).len(), line };
            self.subject.typed.push(typed);
        }
    }

    pub(super) fn start_host(&mut self, host: usize) {
        match self.subject.project().hosts.get(host).map(|host| host.words()) {
            Some(Ok(words)) => {
                self.notice = None;
                // Started before anything has run, it would get ahead of the server that it is held for.
                if self.position() == 0 {
                    self.let_others_block();
                }
                self.intervene(&|session| session.start_host(host, &words));
            }
            Some(Err(complaint)) => self.notice = Some(complaint),
            None => {}
        }
    }

    fn let_others_block(&mut self) {
        /// A server's set-up is far shorter. One that never blocks is joined after this many looks.
        const MOST_GLANCES: u32 = 300;
        let stops = self.subject.stops();
        self.travel(&|session| {
            let mut glances = 0..MOST_GLANCES;
            session.run(&stops, &mut || glances.next().is_some());
        });
        self.read_scene();
    }
}
