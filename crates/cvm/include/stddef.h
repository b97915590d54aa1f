#include <bits/size.h>
typedef long ptrdiff_t;
typedef int wchar_t;
typedef struct { long long __integer; long double __floating; } max_align_t;
#undef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
