typedef unsigned long size_t;
#undef NULL
#define NULL ((void *)0)
