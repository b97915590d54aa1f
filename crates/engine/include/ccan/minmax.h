/* What rdma-core's examples take from its own tree. */
#define __extreme(left_type, right_type, a, b, is) ({ left_type __a = (a); right_type __b = (b); __a is __b ? __a : __b; })
#define min(a, b) __extreme(__typeof__(a), __typeof__(b), a, b, <)
#define max(a, b) __extreme(__typeof__(a), __typeof__(b), a, b, >)
#define min_t(type, a, b) __extreme(type, type, a, b, <)
#define max_t(type, a, b) __extreme(type, type, a, b, >)
