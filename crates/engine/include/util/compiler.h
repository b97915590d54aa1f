/* What rdma-core's examples take from its own tree. */
#define SWITCH_FALLTHROUGH ((void)0)
#define uninitialized_var(name) name
#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))
