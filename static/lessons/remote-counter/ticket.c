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

    *c->local = ticket + 1;
    wr.opcode = IBV_WR_RDMA_WRITE;
    post_and_wait(c, &wr);
    return ticket;
}
