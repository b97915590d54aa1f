//! Linux's error numbers.

macro_rules! numbers {
    ($($name:ident = $number:literal,)*) => {
        $(pub(crate) const $name: i32 = $number;)*

        pub(crate) fn name(errno: i32) -> String {
            match errno {
                $($number => stringify!($name).into(),)*
                _ => format!("errno {errno}"),
            }
        }
    };
}

numbers! {
    EPERM = 1,
    ENOENT = 2,
    EIO = 5,
    EBADF = 9,
    EAGAIN = 11,
    ENOMEM = 12,
    EFAULT = 14,
    EBUSY = 16,
    ENODEV = 19,
    EINVAL = 22,
    EMFILE = 24,
    ENOSYS = 38,
    ENODATA = 61,
    EADDRINUSE = 98,
    EADDRNOTAVAIL = 99,
    ENETUNREACH = 101,
    EISCONN = 106,
    ETIMEDOUT = 110,
    ECONNREFUSED = 111,
}
