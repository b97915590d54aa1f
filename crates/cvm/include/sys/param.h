#include <sys/types.h>
#include <limits.h>
#define NBBY 8
#define MAXPATHLEN PATH_MAX
#define MAXHOSTNAMELEN 64
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define howmany(n, unit) (((n) + ((unit) - 1)) / (unit))
#define roundup(n, unit) (howmany(n, unit) * (unit))
#define powerof2(n) (((n) & ((n) - 1)) == 0)
