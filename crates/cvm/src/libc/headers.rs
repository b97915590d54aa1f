//! The text of the built-in headers. Each function's prototype is appended from its row.

use crate::Header;

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(Header { name: $name, text: include_str!(concat!("../../include/", $name)) }),*]
    };
}

pub(super) const HEADERS: &[Header] = headers! {
    "alloca.h" "arpa/inet.h" "assert.h" "bits/getopt.h" "bits/intn.h" "bits/size.h" "bits/time.h"
    "bits/types.h" "builtin.h" "byteswap.h" "ctype.h" "endian.h" "errno.h" "fcntl.h" "features.h" "float.h"
    "getopt.h" "inttypes.h" "iso646.h" "limits.h" "linux/types.h" "malloc.h" "math.h" "memory.h" "netdb.h"
    "netinet/in.h" "poll.h" "pthread.h" "sched.h" "semaphore.h" "setjmp.h" "signal.h" "stdalign.h"
    "stdarg.h" "stdatomic.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "stdnoreturn.h"
    "string.h" "strings.h" "sys/mman.h" "sys/param.h" "sys/poll.h" "sys/queue.h" "sys/select.h"
    "sys/socket.h" "sys/time.h"
    "sys/types.h" "time.h" "unistd.h"
};
