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
int close(int), pipe(int[2]), dup(int), dup2(int, int), access(const char *, int), unlink(const char *),
    fsync(int), ftruncate(int, off_t), gethostname(char *, size_t), pause(void), chdir(const char *),
    execv(const char *, char *const[]), execvp(const char *, char *const[]);
ssize_t pread(int, void *, size_t, off_t), pwrite(int, const void *, size_t, off_t);
off_t lseek(int, off_t, int);
pid_t fork(void), getppid(void);
uid_t getuid(void), geteuid(void);
unsigned alarm(unsigned);
char *getcwd(char *, size_t);
long syscall(long, ...);
