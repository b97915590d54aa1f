/*
 * What a provider library asks of the kernel, for lessons that write the
 * library's half of a verb in C.
 */
#include <infiniband/verbs.h>
