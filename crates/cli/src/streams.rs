//! Where a run's output, explanations and packets go.

use std::fs::File;
use std::io::{self, BufRead, BufWriter, IsTerminal, Read, Stdout, Write};
use std::path::{Path, PathBuf};

use cvm::Diagnostic;
use engine::wire::{Capture, Packet};
use engine::{Console, Explanation};

use crate::output::{complain, or_stop};

/// A longer line is passed on in pieces.
const LONGEST_LINE: usize = 1 << 16;

/// A pcap file that is being written. It keeps its first error.
pub struct CaptureFile {
    path: PathBuf,
    format: Capture,
    file: io::Result<BufWriter<File>>,
}

impl CaptureFile {
    pub fn create(path: &Path, format: Capture) -> Result<CaptureFile, String> {
        let mut capture =
            CaptureFile { path: path.into(), format, file: File::create(path).map(BufWriter::new) };
        capture.append(&format.header());
        capture.check().map(|()| capture)
    }

    fn append(&mut self, bytes: &[u8]) {
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(bytes)
        {
            self.file = Err(error);
        }
    }

    fn check(&mut self) -> Result<(), String> {
        let flushed = match &mut self.file {
            Ok(file) => file.flush().map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        flushed.map_err(|why| format!("cannot write {}: {why}", self.path.display()))
    }
}

/// Standard output is buffered, and flushed before anything that should appear after it.
pub struct Streams {
    stdout: BufWriter<Stdout>,
    is_interactive: bool,
    /// What each host's lines start with. Empty if there is only one host.
    prefixes: Vec<String>,
    /// For each host, the unfinished lines of its two streams. Whole lines keep the hosts from mixing.
    lines: Vec<[Vec<u8>; 2]>,
    capture: Option<CaptureFile>,
    shows_files: bool,
    pub hides_explanations: bool,
}

impl Streams {
    pub fn new(hosts: &[&str], capture: Option<CaptureFile>, shows_files: bool) -> Streams {
        let prefixes = hosts.iter().filter(|_| hosts.len() > 1).map(|name| format!("{name}: ")).collect();
        Streams {
            stdout: BufWriter::new(io::stdout()),
            is_interactive: io::stdout().is_terminal(),
            prefixes,
            lines: vec![Default::default(); hosts.len()],
            capture,
            shows_files,
            hides_explanations: false,
        }
    }

    /// Fails if the capture could not be written.
    pub fn finish(mut self) -> Result<(), String> {
        for host in 0..self.lines.len() {
            for descriptor in [1, 2] {
                self.end_line(host, descriptor);
            }
        }
        self.flush();
        self.capture.as_mut().map_or(Ok(()), CaptureFile::check)
    }

    fn flush(&mut self) {
        or_stop(self.stdout.flush());
    }

    /// Writes the lab's own words.
    fn tell(&mut self, host: Option<usize>, text: &str) {
        self.flush();
        let prefix = host.and_then(|host| self.prefixes.get(host)).map_or("", String::as_str);
        text.lines().for_each(|line| complain(format_args!("{prefix}{line}")));
    }

    fn line(&mut self, host: usize, descriptor: i32) -> &mut Vec<u8> {
        &mut self.lines[host][usize::from(descriptor != 1)]
    }

    fn end_line(&mut self, host: usize, descriptor: i32) {
        let line = std::mem::take(self.line(host, descriptor));
        if !line.is_empty() {
            let end: &[u8] = if line.ends_with(b"\n") { b"" } else { b"\n" };
            self.pass_on(descriptor, &[self.prefixes[host].as_bytes(), &line, end].concat());
        }
    }

    fn pass_on(&mut self, descriptor: i32, bytes: &[u8]) {
        if descriptor != 1 {
            self.flush();
            io::stderr().write_all(bytes).ok();
            return;
        }
        or_stop(self.stdout.write_all(bytes));
        if self.is_interactive {
            self.flush();
        }
    }
}

impl Console for Streams {
    fn write(&mut self, host: usize, descriptor: i32, bytes: &[u8]) {
        if self.prefixes.is_empty() {
            return self.pass_on(descriptor, bytes);
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = self.line(host, descriptor);
            line.extend(piece);
            if line.ends_with(b"\n") || line.len() > LONGEST_LINE {
                self.end_line(host, descriptor);
            }
        }
    }

    fn remark(&mut self, host: Option<usize>, remark: &Diagnostic) {
        self.tell(host, &remark.to_string());
    }

    fn explain(&mut self, explanation: &Explanation) {
        let Explanation { place, symptom, repeats, .. } = explanation;
        let text = match repeats {
            _ if self.hides_explanations => return,
            0 => explanation.to_string(),
            1 => format!("{}: note: once more like this: {symptom}", place.location),
            _ => format!("{}: note: {repeats} more like this: {symptom}", place.location),
        };
        self.tell(Some(place.host), &text);
    }

    fn read(&mut self, host: usize) -> Vec<u8> {
        self.end_line(host, 1);
        self.end_line(host, 2);
        self.flush();
        let mut line = Vec::new();
        io::stdin().lock().take(LONGEST_LINE as u64).read_until(b'\n', &mut line).ok();
        line
    }

    fn file(&mut self, host: usize, path: &str, bytes: &[u8]) {
        self.end_line(host, 1);
        self.end_line(host, 2);
        let rest = if self.shows_files { ":" } else { ", in memory only; --show-files prints it" };
        let heading =
            format!("note: the program wrote {} ({} bytes){rest}\n", path.escape_debug(), bytes.len());
        self.write(host, 2, heading.as_bytes());
        if self.shows_files && !bytes.is_empty() {
            self.write(host, 2, bytes);
            self.write(host, 2, if bytes.ends_with(b"\n") { b"" } else { b"\n" });
        }
    }

    fn packet(&mut self, nanoseconds: u64, packet: &Packet) {
        if let Some(capture) = &mut self.capture {
            capture.append(&capture.format.record(nanoseconds, packet));
        }
    }
}
