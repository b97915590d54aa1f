//! One host's files, in memory. There are no permissions or links, and every folder exists.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::free_key;

/// The working folder, which never changes.
pub(crate) const HOME: &str = "/home/user";
/// What one host's files may hold together.
pub(crate) const MOST_FILE_BYTES: u64 = 64 << 20;
pub(crate) const MOST_FILES: usize = 4096;
/// A snapshot shares the chunks that have not been written since.
const CHUNK_BYTES: usize = 1 << 14;

pub(crate) type Inode = u32;

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct File {
    /// All but the last are full.
    chunks: Vec<Rc<Vec<u8>>>,
    /// Whether the program made it or changed it.
    pub is_written: bool,
}

impl File {
    pub fn size(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK_BYTES + last.len())
    }

    pub fn read(&self, position: u64, most: usize) -> Vec<u8> {
        let start = position.min(self.size() as u64) as usize;
        let (mut bytes, count) = (Vec::new(), most.min(self.size() - start));
        while bytes.len() < count {
            let at = start + bytes.len();
            let rest = &self.chunks[at / CHUNK_BYTES][at % CHUNK_BYTES..];
            bytes.extend(&rest[..rest.len().min(count - bytes.len())]);
        }
        bytes
    }

    pub fn resize(&mut self, size: usize) {
        let count = size.div_ceil(CHUNK_BYTES);
        let first_changed = self.chunks.len().min(count).saturating_sub(1);
        self.chunks.resize_with(count, Rc::default);
        for (index, chunk) in self.chunks.iter_mut().enumerate().skip(first_changed) {
            Rc::make_mut(chunk).resize(CHUNK_BYTES.min(size - index * CHUNK_BYTES), 0);
        }
        self.is_written = true;
    }

    pub fn write(&mut self, mut position: usize, mut bytes: &[u8]) {
        self.resize(self.size().max(position + bytes.len()));
        while !bytes.is_empty() {
            let room = &mut Rc::make_mut(&mut self.chunks[position / CHUNK_BYTES])[position % CHUNK_BYTES..];
            let (piece, rest) = bytes.split_at(room.len().min(bytes.len()));
            room[..piece.len()].copy_from_slice(piece);
            (position, bytes) = (position + piece.len(), rest);
        }
    }
}

/// What `open` makes, and `dup` shares.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct OpenFile {
    pub inode: Inode,
    pub position: u64,
    pub flags: i32,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct FileSystem {
    /// By absolute path.
    names: BTreeMap<String, Inode>,
    files: BTreeMap<Inode, Rc<File>>,
    pub open: BTreeMap<u32, OpenFile>,
}

/// The path from the root, with no `.`, `..` or doubled slash.
pub(crate) fn absolute(path: &str) -> String {
    let mut parts = Vec::new();
    for part in HOME.split('/').filter(|_| !path.starts_with('/')).chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

impl FileSystem {
    /// Gives the host a file before its program starts.
    pub fn provide(&mut self, path: &str, bytes: &[u8]) {
        let inode = self.create(absolute(path));
        let file = self.file_mut(inode);
        file.write(0, bytes);
        file.is_written = false;
    }

    pub fn find(&self, path: &str) -> Option<Inode> {
        self.names.get(path).copied()
    }

    /// Whether `path` has the working folder or a file below it.
    pub fn is_folder(&self, path: &str) -> bool {
        let below = format!("{}/", path.trim_end_matches('/'));
        let first = self.names.range(below.clone()..).next();
        path == "/tmp"
            || format!("{HOME}/").starts_with(&below)
            || first.is_some_and(|(name, _)| name.starts_with(&below))
    }

    pub fn create(&mut self, path: String) -> Inode {
        let inode = free_key(&self.files);
        self.files.insert(inode, Rc::new(File { is_written: true, ..File::default() }));
        self.link(path, inode);
        inode
    }

    /// Gives a file a name, in place of whichever had it.
    pub fn link(&mut self, path: String, inode: Inode) {
        if let Some(replaced) = self.names.insert(path, inode) {
            self.collect(replaced);
        }
    }

    pub fn unlink(&mut self, path: &str) {
        if let Some(inode) = self.names.remove(path) {
            self.collect(inode);
        }
    }

    pub fn close(&mut self, key: u32) {
        if let Some(open) = self.open.remove(&key) {
            self.collect(open.inode);
        }
    }

    /// A file lasts while it has a name or is open.
    fn collect(&mut self, inode: Inode) {
        if !self.names.values().chain(self.open.values().map(|open| &open.inode)).any(|&other| other == inode)
        {
            self.files.remove(&inode);
        }
    }

    pub fn file(&self, inode: Inode) -> &File {
        &self.files[&inode]
    }

    pub fn file_mut(&mut self, inode: Inode) -> &mut File {
        Rc::make_mut(self.files.entry(inode).or_default())
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// The bytes that it does not share with `other`, a clone from another moment.
    pub fn bytes_apart_from(&self, other: &FileSystem) -> usize {
        let of_file = |(inode, file): (&Inode, &Rc<File>)| -> usize {
            let others = other.files.get(inode).map_or(&[][..], |other| &other.chunks);
            let is_own =
                |(index, chunk): &(usize, _)| !others.get(*index).is_some_and(|o| Rc::ptr_eq(o, *chunk));
            file.chunks.iter().enumerate().filter(is_own).map(|(_, chunk)| chunk.len()).sum()
        };
        self.files.iter().map(of_file).sum()
    }

    pub fn total_bytes(&self) -> u64 {
        self.files.values().map(|file| file.size() as u64).sum()
    }

    /// The path and contents of each file that the program made or changed.
    pub fn written(&self) -> impl Iterator<Item = (&str, Vec<u8>)> {
        self.list().filter(|(_, file)| file.is_written).map(|(path, file)| (path, file.read(0, file.size())))
    }

    /// Each file, by its path from the working folder if it is below that.
    pub fn list(&self) -> impl Iterator<Item = (&str, &File)> {
        self.names.iter().map(|(path, &inode)| {
            (
                path.strip_prefix(HOME).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path),
                self.file(inode),
            )
        })
    }
}
