#define __GLIBC__ 2
#define __GLIBC_MINOR__ 36
#define __GLIBC_PREREQ(major, minor) ((major) * 1000 + (minor) <= 2036)
#define __WORDSIZE 64
#define __BEGIN_DECLS
#define __END_DECLS
#define __THROW
