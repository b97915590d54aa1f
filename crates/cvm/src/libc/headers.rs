//! The text of the built-in headers. Each function's prototype is appended from its row.

use crate::Header;

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(Header { name: $name, text: include_str!(concat!("../../include/", $name)) }),*]
    };
}

pub(super) const HEADERS: &[Header] = headers! {
    "alloca.h" "arpa/inet.h" "assert.h" "bits/getopt.h" "bits/intn.h" "bits/size.h" "bits/stat.h"
    "bits/time.h" "bits/types.h" "builtin.h" "byteswap.h" "config.h" "ctype.h" "endian.h" "err.h" "errno.h"
    "fcntl.h" "features.h" "float.h" "getopt.h" "ifaddrs.h" "inttypes.h" "iso646.h" "libgen.h" "limits.h"
    "linux/types.h" "malloc.h" "math.h" "memory.h" "net/if.h" "netdb.h" "netinet/in.h" "netinet/ip.h"
    "netinet/tcp.h" "poll.h" "pthread.h" "sched.h" "semaphore.h" "setjmp.h" "signal.h" "stdalign.h"
    "stdarg.h" "stdatomic.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "stdnoreturn.h"
    "string.h" "strings.h" "sys/cdefs.h" "sys/epoll.h" "sys/errno.h" "sys/eventfd.h" "sys/fcntl.h"
    "sys/file.h" "sys/ioctl.h" "sys/ipc.h" "sys/mman.h" "sys/param.h" "sys/poll.h" "sys/queue.h"
    "sys/resource.h" "sys/select.h" "sys/shm.h" "sys/signal.h" "sys/socket.h" "sys/stat.h" "sys/syscall.h"
    "sys/time.h" "sys/types.h" "sys/uio.h" "sys/unistd.h" "sys/utsname.h" "sys/wait.h" "syslog.h" "time.h"
    "unistd.h"
};
