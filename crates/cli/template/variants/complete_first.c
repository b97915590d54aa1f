#include "note.h"

/* Writes the note into the server's memory, and says that it is there. */
void deliver(struct pair *p)
{
    pair_post_rdma(p, IBV_WR_RDMA_WRITE, 1, note, sizeof note, 0);
    pair_complete(p);
    pair_meet(p); /* tells the server, over TCP */
}
