#include <sys/types.h>
#include <alloca.h>
typedef int wchar_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
int system(const char *), putenv(char *), mkstemp(char *);
char *realpath(const char *, char *);
