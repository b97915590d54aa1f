//! Guessing which hosts run which files, and with what arguments. It only fills in the form.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use super::project::{Host, Kind, Project, folder, stem};

const LISTENS: [&str; 2] = ["listen", "rdma_listen"];
const CONNECTS: [&str; 2] = ["connect", "rdma_connect"];
/// A server that calls one of these has probably let the system choose its port.
const ASKS_PORT: [&str; 2] = ["rdma_get_src_port", "getsockname"];
/// In the names that an option for the peer's address sets.
const ADDRESS_WORDS: [&str; 4] = ["addr", "server", "host", "ip"];

/// One way to run the files.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub title: String,
    pub hosts: Vec<Host>,
}

/// What the files of one program have and ask for, so far.
#[derive(Default)]
struct Linked<'a> {
    exports: BTreeSet<&'a str>,
    wanted: BTreeSet<&'a str>,
    /// The stems of their headers, and of the C files that are compiled or included.
    headers: BTreeSet<&'a str>,
    units: BTreeSet<&'a str>,
}

impl<'a> Linked<'a> {
    fn add(&mut self, path: &'a str, outline: &Outline<'a>) {
        self.exports.extend(&outline.exports);
        self.wanted.extend(outline.names.difference(&outline.functions));
        self.units.insert(stem(path));
        for name in &outline.includes {
            let stems = if Kind::of(name) == Kind::Unit { &mut self.units } else { &mut self.headers };
            stems.insert(stem(name));
        }
    }

    fn needs(&self, path: &str, outline: &Outline<'a>) -> bool {
        // A file of variables has no function to be asked for, but it has a header.
        (self.headers.contains(stem(path)) || !self.wanted.is_disjoint(&outline.exports))
            && !self.units.contains(stem(path))
            && self.exports.is_disjoint(&outline.exports)
    }
}

/// The outline of each C file.
pub(super) struct Survey<'a> {
    outlines: BTreeMap<&'a str, Outline<'a>>,
}

impl<'a> Survey<'a> {
    pub fn of(project: &'a Project) -> Survey<'a> {
        let units = project.texts().filter(|(path, _)| Kind::of(path) == Kind::Unit);
        Survey { outlines: units.map(|(path, text)| (path.as_str(), Outline::of(text))).collect() }
    }

    pub fn mains(&self) -> impl Iterator<Item = &'a str> {
        self.outlines.iter().filter(|(_, outline)| outline.has_main()).map(|(path, _)| *path)
    }

    fn outlines_of(&self, units: &[String]) -> impl Iterator<Item = &Outline<'a>> {
        units.iter().filter_map(|unit| self.outlines.get(unit.as_str()))
    }

    /// `units`, and the files that they need. Of rivals, one in the first unit's folder wins.
    pub fn complete(&self, mut units: Vec<String>) -> Vec<String> {
        let home = units.first().map_or("", |unit| folder(unit));
        let is_spare =
            |path: &str, outline: &Outline| !outline.has_main() && !units.iter().any(|it| it == path);
        let mut spare: Vec<_> =
            self.outlines.iter().filter(|(path, outline)| is_spare(path, outline)).collect();
        spare.sort_by_key(|(path, _)| folder(path) != home);
        let mut linked = Linked::default();
        for (path, outline) in units.iter().filter_map(|unit| self.outlines.get_key_value(unit.as_str())) {
            linked.add(path, outline);
        }
        while let Some(index) = spare.iter().position(|(path, outline)| linked.needs(path, outline)) {
            let (path, outline) = spare.remove(index);
            linked.add(path, outline);
            units.push((*path).to_owned());
        }
        units
    }

    fn names(&self, units: &[String], words: &[&str]) -> bool {
        self.outlines_of(units).any(|outline| words.iter().any(|word| outline.names.contains(word)))
    }

    /// Whether a program with only one role is the server. Its name says most, then its own calls.
    fn is_server(&self, main: &str) -> Option<bool> {
        let (name, own) = (main.to_lowercase(), [main.to_owned()]);
        let only = |server: bool, client: bool| (server != client).then_some(server);
        only(stem(&name).contains("server"), stem(&name).contains("client"))
            .or_else(|| only(name.contains("server"), name.contains("client")))
            .or_else(|| only(self.names(&own, &LISTENS), self.names(&own, &CONNECTS)))
    }

    /// Pairs of a server and its client come first.
    pub fn plans(&self) -> Vec<Plan> {
        let with_role = |role| self.mains().filter(move |main| self.is_server(main) == Some(role));
        let (mut clients, mut plans): (Vec<&str>, Vec<Plan>) = (with_role(false).collect(), Vec::new());
        let mut alone: Vec<&str> = self.mains().collect();
        for server in with_role(true) {
            let twin = server.to_lowercase().replace("server", "client");
            let likeness = |client: &str| (client.to_lowercase() != twin, folder(client) != folder(server));
            if let Some(client) = clients.iter().copied().min_by_key(|client| likeness(client)) {
                clients.retain(|other| *other != client);
                alone.retain(|main| ![server, client].contains(main));
                plans.push(Plan {
                    title: format!("{server} with {client}"),
                    hosts: self.pair(server, client),
                });
            }
        }
        for main in alone {
            let units = self.complete(vec![main.to_owned()]);
            // One that takes no arguments cannot be told its role, so it talks to itself.
            let has_both_roles = [&LISTENS[..], &CONNECTS, &["argv"]].iter().all(|it| self.names(&units, it));
            plans.push(match has_both_roles {
                true => Plan { title: format!("{main} as server and client"), hosts: self.pair(main, main) },
                false => Plan {
                    title: format!("{main} on one host"),
                    hosts: vec![Host { name: "host".into(), units, ..Host::default() }],
                },
            });
        }
        plans
    }

    fn pair(&self, server: &str, client: &str) -> Vec<Host> {
        let host = |name: &str, main: &str| Host {
            name: name.into(),
            units: self.complete(vec![main.to_owned()]),
            ..Host::default()
        };
        let (is_one_program, mut server, mut client) =
            (server == client, host("server", server), host("client", client));
        let options = || self.outlines_of(&client.units).flat_map(|outline| &outline.options);
        let mentions = |body: &[&str], word: &str| {
            let names = body.iter().filter(|token| !token.starts_with('"'));
            names.flat_map(|name| name.split('_')).any(|part| part.starts_with(word) || part.ends_with(word))
        };
        let address = options().find(|(_, body)| {
            body.contains(&"optarg")
                && !mentions(body, "port")
                && ADDRESS_WORDS.iter().any(|it| mentions(body, it))
        });
        let role = |own: &str, other: &str| {
            let sets = |body: &[&str], word, values: [&str; 2]| {
                mentions(body, word)
                    && values.iter().any(|value| body.windows(2).any(|it| it == ["=", value]))
            };
            let found = options().filter(|(_, body)| {
                !body.contains(&"optarg")
                    && (sets(body, own, ["1", "true"]) || sets(body, other, ["0", "false"]))
            });
            // Of several, such as `-s` and `-P` for a persistent server, the role's initial wins.
            let found = found.min_by_key(|(letter, _)| !own.starts_with(*letter));
            found.filter(|_| is_one_program).map(|(letter, _)| format!("-{letter}"))
        };
        server.arguments = role("server", "client").unwrap_or_default();
        let peer = self.names(&client.units, &["argv"]).then(|| "server".to_owned());
        let words = [role("client", "server"), address.map(|(letter, _)| format!("-{letter}")), peer];
        client.arguments = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        client.is_held = !is_one_program && self.names(&server.units, &ASKS_PORT);
        vec![server, client]
    }
}
