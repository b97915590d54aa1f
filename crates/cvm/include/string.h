#include <strings.h>
#define strdupa(s) ({ const char *__from = (s); strcpy((char *)__builtin_alloca(strlen(__from) + 1), __from); })
#define strndupa(s, n) ({ \
    const char *__from = (s); \
    size_t __length = strnlen(__from, n); \
    char *__to = (char *)__builtin_alloca(__length + 1); \
    __to[__length] = 0; \
    (char *)memcpy(__to, __from, __length); })
char *strsignal(int);
#ifdef _GNU_SOURCE
#define strerror_r(error, buffer, size) ({ char *__to = (buffer); __xpg_strerror_r(error, __to, size); __to; })
#else
#define strerror_r __xpg_strerror_r
#endif
