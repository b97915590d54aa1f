#include <sys/select.h>
struct timezone { int tz_minuteswest, tz_dsttime; };
#define timerisset(t) ((t)->tv_sec || (t)->tv_usec)
#define timerclear(t) ((t)->tv_sec = (t)->tv_usec = 0)
#define timercmp(a, b, is) ((a)->tv_sec != (b)->tv_sec ? (a)->tv_sec is (b)->tv_sec : (a)->tv_usec is (b)->tv_usec)
#define __timerset(t, seconds, micro) do { \
    long __micro = (micro), __carry = (__micro >= 1000000) - (__micro < 0); \
    (t)->tv_sec = (seconds) + __carry; \
    (t)->tv_usec = __micro - __carry * 1000000; } while (0)
#define timeradd(a, b, sum) __timerset(sum, (a)->tv_sec + (b)->tv_sec, (a)->tv_usec + (b)->tv_usec)
#define timersub(a, b, rest) __timerset(rest, (a)->tv_sec - (b)->tv_sec, (a)->tv_usec - (b)->tv_usec)
