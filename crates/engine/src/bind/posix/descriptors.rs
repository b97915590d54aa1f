//! Making, copying and closing descriptors, and their flags.

use super::{Answer, Kernel, O_CLOEXEC, O_NONBLOCK, fail, system_calls, unmodelled};
use crate::bind::{Context, Native};
use crate::errno::{EBADF, EINVAL};
use crate::os::{Counter, Descriptor, MOST_DESCRIPTORS, Pipe, Source, free_key};
use crate::verbs::Object;

pub(super) const NATIVES: &[Native] = system_calls! {
    "unistd.h" {
        "int close(int)" => |k| close(k, k.number(0)?);
        "int dup(int)" => |k| duplicate_from(k, 0);
        "int dup2(int, int)" => |k| duplicate(k, k.number(1)?);
        "int pipe(int[2])" => |k| pipe(k, 0);
        "int pipe2(int[2], int)" => |k| pipe(k, k.int(1)?);
    }
    "fcntl.h" {
        "int fcntl(int, int, ...)" => fcntl;
    }
    "sys/ioctl.h" {
        "int ioctl(int, unsigned long, ...)" => ioctl;
    }
    "sys/eventfd.h" {
        "int eventfd(unsigned, int)" => eventfd;
    }
};

pub(super) fn close(k: &mut Kernel, number: u32) -> Answer {
    if let Source::Socket(_) = k.descriptor(number)?.source {
        k.context.did(|| ("close", format!("closes socket {number}")));
    }
    k.context.close_descriptor(number);
    Ok(0)
}

impl Context<'_> {
    /// Closes the descriptors of a context or a completion channel.
    pub(in crate::bind) fn close_descriptors_of(&mut self, object: Object) {
        self.stack.descriptors.all_of(object).into_iter().for_each(|number| self.close_descriptor(number));
    }

    /// Closes what it leads to as well, unless another descriptor does too.
    pub(in crate::bind) fn close_descriptor(&mut self, number: u32) {
        let Some(&Descriptor { source, .. }) = self.stack.descriptors.get(number) else { return };
        self.descriptors_mut().close(number);
        if !self.stack.system.epolls.is_empty() {
            self.stack.system.epolls.values_mut().for_each(|set| set.retain(|&watched, _| watched != number));
        }
        if self.stack.descriptors.leads_to(source) {
            return;
        }
        let (now, system) = (self.clock, &mut *self.stack.system);
        match source {
            Source::Socket(id) => self.tcp_mut().close(id, now),
            Source::File(key) => system.files.close(key),
            Source::Epoll(key) => drop(system.epolls.remove(&key)),
            Source::Counter(key) => drop(system.counters.remove(&key)),
            Source::PipeReader(key) | Source::PipeWriter(key) => {
                let pipe = system.pipes.entry(key).or_default();
                pipe.lacks_reader |= source == Source::PipeReader(key);
                pipe.lacks_writer |= source == Source::PipeWriter(key);
                if pipe.lacks_reader && pipe.lacks_writer {
                    system.pipes.remove(&key);
                }
            }
            _ => {}
        }
    }
}

fn duplicate_from(k: &mut Kernel, least: u32) -> Answer {
    k.descriptor(k.number(0)?)?;
    k.check_room_for(1)?;
    duplicate(k, k.context.stack.descriptors.lowest_free(least))
}

fn duplicate(k: &mut Kernel, new: u32) -> Answer {
    let old = k.number(0)?;
    let descriptor = k.descriptor(old)?;
    if new >= MOST_DESCRIPTORS {
        return fail(EBADF);
    } else if descriptor.source.is_of_rdma() {
        return unmodelled("duplicating the descriptor of a device or an event channel");
    } else if new != old {
        k.context.close_descriptor(new);
        k.context.descriptors_mut().insert(new, Descriptor { closes_on_exec: false, ..descriptor });
    }
    Ok(new.into())
}

fn pipe(k: &mut Kernel, flags: i32) -> Answer {
    if flags & !(O_NONBLOCK | O_CLOEXEC) != 0 {
        return fail(EINVAL);
    }
    k.check_room_for(2)?;
    let key = free_key(&k.system().pipes);
    k.system_mut().pipes.insert(key, Pipe::default());
    let (reader, writer) =
        (k.install(Source::PipeReader(key), flags), k.install(Source::PipeWriter(key), flags));
    k.put(k.arg(0)?, &(writer << 32 | reader).to_le_bytes())
}

fn eventfd(k: &mut Kernel) -> Answer {
    const EFD_SEMAPHORE: i32 = 1;

    let (value, flags) = (k.number(0)?.into(), k.int(1)?);
    if flags & !(O_NONBLOCK | O_CLOEXEC | EFD_SEMAPHORE) != 0 {
        return fail(EINVAL);
    }
    k.check_room_for(1)?;
    let key = free_key(&k.system().counters);
    k.system_mut().counters.insert(key, Counter { value, is_semaphore: flags & EFD_SEMAPHORE != 0 });
    Ok(k.install(Source::Counter(key), flags))
}

fn fcntl(k: &mut Kernel) -> Answer {
    const F_DUPFD: i32 = 0;
    const F_GETFD: i32 = 1;
    const F_SETFD: i32 = 2;
    const F_GETFL: i32 = 3;
    const F_SETFL: i32 = 4;

    let number = k.number(0)?;
    let descriptor = k.descriptor(number)?;
    match k.int(1)? {
        F_DUPFD if k.number(2)? >= MOST_DESCRIPTORS => return fail(EINVAL),
        F_DUPFD => return duplicate_from(k, k.number(2)?),
        F_GETFD => return Ok(descriptor.closes_on_exec.into()),
        F_GETFL => {
            let flags = super::files::status_flags(k, descriptor.source);
            return Ok((flags | if descriptor.is_nonblocking { O_NONBLOCK } else { 0 }) as u64);
        }
        F_SETFD => {
            let closes_on_exec = k.arg(2)? & 1 != 0;
            k.context.descriptors_mut().insert(number, Descriptor { closes_on_exec, ..descriptor });
        }
        F_SETFL => {
            let is_nonblocking = k.int(2)? & O_NONBLOCK != 0;
            k.context.descriptors_mut().set_nonblocking(number, is_nonblocking);
        }
        command => return unmodelled(format_args!("the fcntl command {command}")),
    }
    Ok(0)
}

fn ioctl(k: &mut Kernel) -> Answer {
    const FIONREAD: u32 = 0x541b;
    const FIONBIO: u32 = 0x5421;

    let number = k.number(0)?;
    let unread = match (k.number(1)?, k.descriptor(number)?.source) {
        (FIONBIO, _) => {
            let is_nonblocking = k.get(k.arg(2)?, 0, 4)? != 0;
            k.context.descriptors_mut().set_nonblocking(number, is_nonblocking);
            return Ok(0);
        }
        (FIONREAD, Source::Socket(id)) => k.context.tcp.socket(id).inbox.len(),
        (FIONREAD, Source::PipeReader(key)) => k.system().pipes[&key].bytes.len(),
        (FIONREAD, Source::Input) => {
            k.context.want_input();
            k.system().terminal.unread()
        }
        (request, _) => return unmodelled(format_args!("the ioctl {request:#x} on this descriptor")),
    };
    k.put(k.arg(2)?, &(unread as u32).to_le_bytes())
}
