#include <lab/pair.h>

extern struct pair end;
extern uint64_t words[16];

#define OPEN(...) pair_open(&end, .peer = !lab_host(), .memory = words, .size = sizeof words, __VA_ARGS__)
