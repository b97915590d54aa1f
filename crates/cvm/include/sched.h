#include <bits/time.h>
struct sched_param { int sched_priority; };
typedef struct { unsigned long __bits[16]; } cpu_set_t;
#define SCHED_OTHER 0
#define SCHED_FIFO 1
#define SCHED_RR 2
#define CPU_SETSIZE 1024
#define CPU_ZERO(set) ((void)__builtin_memset(set, 0, sizeof(cpu_set_t)))
#define CPU_SET(cpu, set) ({ size_t __cpu = (cpu); if (__cpu < 1024) (set)->__bits[__cpu / 64] |= 1UL << __cpu % 64; })
#define CPU_CLR(cpu, set) ({ size_t __cpu = (cpu); if (__cpu < 1024) (set)->__bits[__cpu / 64] &= ~(1UL << __cpu % 64); })
#define CPU_ISSET(cpu, set) ({ size_t __cpu = (cpu); __cpu < 1024 && (set)->__bits[__cpu / 64] >> __cpu % 64 & 1; })
#define CPU_COUNT(set) ({ int __count = 0; for (int __i = 0; __i < 16; __i++) __count += __builtin_popcountl((set)->__bits[__i]); __count; })
int sched_setscheduler(pid_t, int, const struct sched_param *), sched_get_priority_max(int);
