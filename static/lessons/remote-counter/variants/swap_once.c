#include "ticket.h"

/* Adds 1 to the server's counter. Returns its old value. */
uint64_t take_ticket(struct counter *c)
{
    struct ibv_sge sge = {(uintptr_t)c->local, 8, c->lkey};
    struct ibv_send_wr wr = {.sg_list = &sge, .num_sge = 1};

    wr.wr.rdma.remote_addr = c->addr;
    wr.wr.rdma.rkey = c->rkey;
    wr.opcode = IBV_WR_RDMA_READ;
    post_and_wait(c, &wr);
    uint64_t ticket = *c->local;

    wr.wr.atomic.remote_addr = c->addr;
    wr.wr.atomic.rkey = c->rkey;
    wr.opcode = IBV_WR_ATOMIC_CMP_AND_SWP;
    wr.wr.atomic.compare_add = ticket;
    wr.wr.atomic.swap = ticket + 1;
    post_and_wait(c, &wr);
    return ticket;
}
