#include "end.h"

struct pair end;
uint64_t words[16];
