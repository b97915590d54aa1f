#include "ticket.h"

/* Adds 1 to the server's counter. Returns its old value. */
uint64_t take_ticket(struct counter *c)
{
    struct ibv_sge sge = {(uintptr_t)c->local, 8, c->lkey};
    struct ibv_send_wr wr = {.sg_list = &sge, .num_sge = 1};
    uint64_t ticket;

    wr.wr.rdma.remote_addr = c->addr;
    wr.wr.rdma.rkey = c->rkey;
    do {
        wr.opcode = IBV_WR_RDMA_READ;
        post_and_wait(c, &wr);
        ticket = (*c->local)++;
        wr.opcode = IBV_WR_RDMA_WRITE;
        post_and_wait(c, &wr);
        wr.opcode = IBV_WR_RDMA_READ; /* is it still what we wrote? */
        post_and_wait(c, &wr);
    } while (*c->local != ticket + 1);
    return ticket;
}
