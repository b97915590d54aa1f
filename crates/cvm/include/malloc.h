#include <stddef.h>
#include <stdio.h>
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *valloc(size_t);
void free(void *);
