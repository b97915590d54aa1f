#include "ticket.h"

/* Adds 1 to the server's counter. Returns its old value. */
uint64_t take_ticket(struct counter *c)
{
    struct ibv_sge sge = {(uintptr_t)c->local, 8, c->lkey};
    struct ibv_send_wr wr = {.sg_list = &sge, .num_sge = 1};

    wr.wr.atomic.remote_addr = c->addr;
    wr.wr.atomic.rkey = c->rkey;
    wr.wr.atomic.compare_add = 1;
    wr.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
    post_and_wait(c, &wr);
    return *c->local;
}
