#include <bits/types.h>
#include <bits/getopt.h>
typedef unsigned uid_t, gid_t, useconds_t, socklen_t;
typedef long intptr_t;
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define _SC_CLK_TCK 2
#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84
#define _SC_PHYS_PAGES 85
#define _SC_LEVEL1_DCACHE_LINESIZE 190
int chdir(const char *), rmdir(const char *), daemon(int, int), execv(const char *, char *const[]);
int execvp(const char *, char *const[]);
pid_t fork(void);
unsigned alarm(unsigned);
long syscall(long, ...);
