//! Files, which are the host's own and never a real disk's.

use cvm::Obstacle;

use super::{Answer, Kernel, fail, past_limit, system_calls, unmodelled};
use crate::bind::Native;
use crate::errno::{EBADF, EEXIST, EINVAL, EISDIR, ENAMETOOLONG, ENOENT, ERANGE, ESPIPE};
use crate::os::{Device, HOME, Inode, MOST_FILE_BYTES, MOST_FILES, OpenFile, Source, absolute, free_key};
use crate::words::{excerpt, listed};

pub(super) const NATIVES: &[Native] = system_calls! {
    "fcntl.h" {
        "int open(const char *, int, ...)" => |k| open(k, k.text(0)?.as_bytes(), k.int(1)?);
        "int creat(const char *, mode_t)" => |k| open(k, k.text(0)?.as_bytes(), O_WRONLY | O_CREAT | O_TRUNC);
    }
    "unistd.h" {
        "off_t lseek(int, off_t, int)" => |k| seek(k, k.number(0)?, k.arg(1)? as i64, k.int(2)?);
        "int ftruncate(int, off_t)" => truncate;
        "int fsync(int)" => |k| k.descriptor(k.number(0)?).and(Ok(0));
        "int fdatasync(int)" => |k| k.descriptor(k.number(0)?).and(Ok(0));
        "int access(const char *, int)" => |k| look_up(k).and(Ok(0));
        "int unlink(const char *)" => unlink;
        "char *getcwd(char *, size_t)" => working_folder;
    }
    "stdio.h" {
        "int remove(const char *)" => unlink;
        "int rename(const char *, const char *)" => rename;
    }
    "sys/stat.h" {
        "int stat(const char *, struct stat *)" => |k| look_up(k).and_then(|entry| describe(k, entry));
        "int lstat(const char *, struct stat *)" => |k| look_up(k).and_then(|entry| describe(k, entry));
        "int fstat(int, struct stat *)" => describe_descriptor;
        "int mkdir(const char *, mode_t)" => |k| match look_up(k) {
            Err(Obstacle::Errno(ENOENT)) => Ok(0),
            found => found.and(fail(EEXIST)),
        };
    }
};

const O_RDONLY: i32 = 0;
const O_WRONLY: i32 = 1;
const O_RDWR: i32 = 2;
const O_ACCMODE: i32 = 3;
const O_CREAT: i32 = 0o100;
const O_EXCL: i32 = 0o200;
const O_TRUNC: i32 = 0o1000;
const O_APPEND: i32 = 0o2000;

const PATH_MAX: usize = 4096;

/// What a path or a descriptor leads to.
#[derive(Clone, Copy)]
enum Entry {
    File(Inode),
    Folder,
    Special(Source),
}

fn resolve(path: &str) -> Result<String, Obstacle> {
    match path.len() {
        0 => fail(ENOENT),
        PATH_MAX.. => fail(ENAMETOOLONG),
        _ => Ok(absolute(path)),
    }
}

/// The kernel's own files are a gap in the lab, unless the user has brought a copy.
fn find(k: &Kernel, path: &str) -> Result<Option<Entry>, Obstacle> {
    let files = &k.system().files;
    let special = match path {
        _ if files.find(path).is_some() => return Ok(files.find(path).map(Entry::File)),
        "/dev/null" => Source::Device(Device::Null),
        "/dev/zero" => Source::Device(Device::Zero),
        "/dev/random" | "/dev/urandom" => Source::Device(Device::Random),
        "/dev/stdin" => Source::Input,
        "/dev/stdout" => Source::Output(1),
        "/dev/stderr" => Source::Output(2),
        _ if ["/dev/", "/proc/", "/sys/"].iter().any(|folder| path.starts_with(folder)) => {
            return unmodelled(excerpt(path, 100));
        }
        _ => return Ok(files.is_folder(path).then_some(Entry::Folder)),
    };
    Ok(Some(Entry::Special(special)))
}

/// What the first argument names.
fn look_up(k: &Kernel) -> Result<Entry, Obstacle> {
    find(k, &resolve(&k.text(0)?)?)?.ok_or(Obstacle::Errno(ENOENT))
}

pub(super) fn open(k: &mut Kernel, path: &[u8], flags: i32) -> Answer {
    let given = String::from_utf8_lossy(path);
    let (path, shown) = (resolve(&given)?, excerpt(&given, 100));
    let host = k.names().name(k.context.host).to_owned();
    k.check_room_for(1)?;
    let inode = match find(k, &path)? {
        Some(_) if flags & O_CREAT != 0 && flags & O_EXCL != 0 => {
            return k.refuse(EEXIST, format!("{host} already has {shown}, and the call asks for a new file"));
        }
        Some(Entry::Special(source)) => return Ok(k.install(source, flags)),
        Some(Entry::Folder) if flags & O_ACCMODE == O_RDONLY => return unmodelled("opening a folder"),
        Some(Entry::Folder) => return k.refuse(EISDIR, format!("{shown} is a folder")),
        Some(Entry::File(inode)) => inode,
        None if flags & O_CREAT == 0 => {
            const MOST_NAMED: usize = 5;
            let files = &k.system().files;
            let names = files.list().take(MOST_NAMED).map(|(name, _)| excerpt(name, 100));
            let others = (files.list().count() > MOST_NAMED).then(|| "others".into());
            let has = match listed(names.chain(others), "and") {
                names if names.is_empty() => "it was given no files".into(),
                names => format!("it has {names}"),
            };
            return k.refuse(ENOENT, format!("{host} has no file called {shown}; {has}"));
        }
        None if k.system().files.count() >= MOST_FILES => {
            return past_limit(format!("a host has {MOST_FILES} files"));
        }
        None => k.system_mut().files.create(path),
    };
    let files = &mut k.system_mut().files;
    if flags & O_TRUNC != 0 {
        files.file_mut(inode).resize(0);
    }
    let key = free_key(&files.open);
    files.open.insert(key, OpenFile { inode, position: 0, flags: flags & (O_ACCMODE | O_APPEND) });
    k.context.did(|| ("open", format!("opens the file {shown}")));
    Ok(k.install(Source::File(key), flags))
}

/// What `F_GETFL` says, apart from `O_NONBLOCK`.
pub(super) fn status_flags(k: &Kernel, source: Source) -> i32 {
    const O_LARGEFILE: i32 = 0o100_000;

    match source {
        Source::File(key) => k.system().files.open[&key].flags | O_LARGEFILE,
        Source::PipeWriter(_) | Source::Output(_) => O_WRONLY,
        Source::Socket(_) | Source::Counter(_) | Source::Device(_) => O_RDWR,
        _ => O_RDONLY,
    }
}

fn move_to(k: &mut Kernel, key: u32, position: u64) {
    k.system_mut().files.open.entry(key).and_modify(|open| open.position = position);
}

/// Reads at `offset`, or else at the file's position, which then moves.
pub(super) fn read(k: &mut Kernel, key: u32, most: usize, offset: Option<u64>) -> Result<Vec<u8>, Obstacle> {
    let OpenFile { inode, position, flags } = k.system().files.open[&key];
    if flags & O_ACCMODE == O_WRONLY {
        return k.refuse(EBADF, "the file was opened for writing only");
    }
    let bytes = k.system().files.file(inode).read(offset.unwrap_or(position), most);
    if offset.is_none() {
        move_to(k, key, position + bytes.len() as u64);
    }
    Ok(bytes)
}

fn check_growth(k: &Kernel, inode: Inode, size: u64) -> Result<(), Obstacle> {
    let files = &k.system().files;
    let growth = size.saturating_sub(files.file(inode).size() as u64);
    if growth > 0 && files.total_bytes().saturating_add(growth) > MOST_FILE_BYTES {
        return past_limit(format!("a host's files would hold more than {} MiB", MOST_FILE_BYTES >> 20));
    }
    Ok(())
}

pub(super) fn write(k: &mut Kernel, key: u32, bytes: &[u8], offset: Option<u64>) -> Answer {
    let OpenFile { inode, position, flags } = k.system().files.open[&key];
    if flags & O_ACCMODE == O_RDONLY {
        return k.refuse(EBADF, "the file was opened for reading only");
    } else if bytes.is_empty() {
        return Ok(0);
    }
    let appends = flags & O_APPEND != 0;
    let start = if appends { k.system().files.file(inode).size() as u64 } else { offset.unwrap_or(position) };
    let end = start.saturating_add(bytes.len() as u64);
    check_growth(k, inode, end)?;
    k.system_mut().files.file_mut(inode).write(start as usize, bytes);
    if offset.is_none() {
        move_to(k, key, end);
    }
    Ok(bytes.len() as u64)
}

pub(super) fn seek(k: &mut Kernel, number: u32, offset: i64, whence: i32) -> Answer {
    let key = match k.descriptor(number)?.source {
        Source::File(key) => key,
        Source::Device(_) | Source::Counter(_) => return Ok(0),
        _ => return fail(ESPIPE),
    };
    let OpenFile { inode, position, .. } = k.system().files.open[&key];
    let bases = [0, position, k.system().files.file(inode).size() as u64];
    let target = bases.get(whence as usize).and_then(|&base| (base as i64).checked_add(offset));
    let target = target.and_then(|target| u64::try_from(target).ok()).ok_or(Obstacle::Errno(EINVAL))?;
    move_to(k, key, target);
    Ok(target)
}

fn truncate(k: &mut Kernel) -> Answer {
    let (Source::File(key), size) = (k.descriptor(k.number(0)?)?.source, k.arg(1)?) else {
        return fail(EINVAL);
    };
    let OpenFile { inode, flags, .. } = k.system().files.open[&key];
    if flags & O_ACCMODE == O_RDONLY || (size as i64) < 0 {
        return fail(EINVAL);
    }
    check_growth(k, inode, size)?;
    k.system_mut().files.file_mut(inode).resize(size as usize);
    Ok(0)
}

fn unlink(k: &mut Kernel) -> Answer {
    let Entry::File(_) = look_up(k)? else { return unmodelled("removing a folder or a device") };
    let path = absolute(&k.text(0)?);
    k.system_mut().files.unlink(&path);
    Ok(0)
}

fn rename(k: &mut Kernel) -> Answer {
    let Entry::File(inode) = look_up(k)? else { return unmodelled("renaming a folder or a device") };
    let (old, new) = (absolute(&k.text(0)?), resolve(&k.text(1)?)?);
    if let Some(Entry::Folder) = find(k, &new)? {
        return fail(EISDIR);
    } else if old != new {
        let files = &mut k.system_mut().files;
        files.link(new, inode);
        files.unlink(&old);
        files.file_mut(inode).is_written = true;
    }
    Ok(0)
}

fn working_folder(k: &mut Kernel) -> Answer {
    let (buffer, size, needed) = (k.arg(0)?, k.arg(1)?, HOME.len() as u64 + 1);
    if size < needed && (buffer, size) != (0, 0) {
        k.call.set_errno(if size == 0 { EINVAL } else { ERANGE });
        return Ok(0);
    }
    let Some(buffer) = (if buffer == 0 { k.call.allocate(size.max(needed)) } else { Some(buffer) }) else {
        k.call.set_errno(crate::errno::ENOMEM);
        return Ok(0);
    };
    k.put(buffer, &[HOME.as_bytes(), &[0]].concat()).and(Ok(buffer))
}

fn describe_descriptor(k: &mut Kernel) -> Answer {
    match k.descriptor(k.number(0)?)?.source {
        Source::File(key) => describe(k, Entry::File(k.system().files.open[&key].inode)),
        source => describe(k, Entry::Special(source)),
    }
}

/// Fills the `struct stat` in the second argument.
fn describe(k: &mut Kernel, entry: Entry) -> Answer {
    const USER: u64 = 1000;
    const BLOCK_BYTES: u64 = 4096;
    /// When the clocks start.
    const CHANGED: u64 = 1_704_067_200;

    let (mode, inode, size) = match entry {
        Entry::File(inode) => (0o100_644, u64::from(inode) + 2, k.system().files.file(inode).size() as u64),
        Entry::Folder => (0o040_755, 1, BLOCK_BYTES),
        Entry::Special(Source::Socket(_)) => (0o140_777, 0, 0),
        Entry::Special(Source::PipeReader(_) | Source::PipeWriter(_) | Source::Input | Source::Output(_)) => {
            (0o010_600, 0, 0)
        }
        Entry::Special(_) => (0o020_666, 0, 0),
    };
    let sectors = size.next_multiple_of(BLOCK_BYTES) / 512;
    let words = [
        1,
        inode,
        1,
        USER << 32 | mode,
        USER,
        0,
        size,
        BLOCK_BYTES,
        sectors,
        CHANGED,
        0,
        CHANGED,
        0,
        CHANGED,
        0,
        0,
        0,
        0,
    ];
    k.put(k.arg(1)?, words.map(u64::to_le_bytes).as_flattened())
}
