#include <signal.h>
#define WNOHANG 1
#define WIFEXITED(status) (((status) & 0x7f) == 0)
#define WEXITSTATUS(status) ((status) >> 8 & 0xff)
pid_t wait(int *), waitpid(pid_t, int *, int);
