#include <bits/size.h>
#define alloca(size) __builtin_alloca(size)
