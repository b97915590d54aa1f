#define SYS_gettid 186
#define __NR_gettid 186
