#include "pages.h"

/* The client READs a server's slot into `copy`. */
void fetch(struct pair *p, int slot)
{
    struct ibv_sge local = {.addr = (uintptr_t)copy,
        .length = PAGE, .lkey = p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = 1,
        .sg_list = &local, .num_sge = 1,
        .send_flags = IBV_SEND_SIGNALED}, *bad;

    wr.opcode = IBV_WR_RDMA_READ;
    wr.wr.rdma.remote_addr = p->peer.addr + slot * PAGE;
    wr.wr.rdma.rkey = p->peer.rkey;
    ibv_post_send(p->qp, &wr, &bad);
    pair_complete(p); /* polls for the completion */
}

/* The client WRITEs `copy` into a server's slot. */
void store(struct pair *p, int slot)
{
    struct ibv_sge local = {.addr = (uintptr_t)copy,
        .length = PAGE, .lkey = p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = 2,
        .sg_list = &local, .num_sge = 1,
        .send_flags = IBV_SEND_SIGNALED}, *bad;
    struct ibv_send_wr note = {.wr_id = 3,
        .imm_data = htonl(slot),
        .opcode = IBV_WR_SEND_WITH_IMM,
        .send_flags = IBV_SEND_SIGNALED};

    wr.opcode = IBV_WR_RDMA_WRITE;
    wr.wr.rdma.remote_addr = p->peer.addr + slot * PAGE;
    wr.wr.rdma.rkey = p->peer.rkey;
    ibv_post_send(p->qp, &wr, &bad);
    ibv_post_send(p->qp, &note, &bad);
    pair_complete(p);
    pair_complete(p);
}

/* The server waits for a whole new page, and returns
 * its slot. It has posted one receive, of no bytes. */
int await_page(struct pair *p)
{
    struct ibv_wc wc = pair_complete(p);
    return ntohl(wc.imm_data);
}
