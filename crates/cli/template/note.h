/* `struct pair` is one end of a connection: its QP, its CQ and a TCP line to the peer. */
#include <lab/pair.h>

extern char note[32];

void deliver(struct pair *p);
