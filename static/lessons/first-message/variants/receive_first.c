#include "message.h"

/* Both hosts make the same five objects. */
void open_end(struct pair *p)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    p->context = ibv_open_device(devices[0]);
    ibv_free_device_list(devices);

    p->pd = ibv_alloc_pd(p->context);
    p->mr = ibv_reg_mr(p->pd, buffer, sizeof buffer,
                       IBV_ACCESS_LOCAL_WRITE);
    p->cq = ibv_create_cq(p->context, 4, NULL, NULL, 0);
    p->qp = ibv_create_qp(p->pd, &(struct ibv_qp_init_attr){
        .qp_type = IBV_QPT_RC, .send_cq = p->cq, .recv_cq = p->cq,
        .cap = {.max_send_wr = 1, .max_send_sge = 1,
                .max_recv_wr = 1, .max_recv_sge = 1}});
}

/* The server offers its buffer, and waits for a message. */
struct ibv_wc serve(struct pair *p)
{
    struct ibv_sge room = {.addr = (uintptr_t)buffer,
        .length = sizeof buffer, .lkey = p->mr->lkey};
    struct ibv_recv_wr wr = {.wr_id = 1,
        .sg_list = &room, .num_sge = 1}, *bad;
    struct ibv_wc wc = {0};

    ibv_post_recv(p->qp, &wr, &bad);
    pair_meet(p); /* tells the client to go ahead, over TCP */
    while (ibv_poll_cq(p->cq, 1, &wc) == 0)
        ;
    return wc;
}

/* The client sends the text in its buffer. */
struct ibv_wc greet(struct pair *p)
{
    struct ibv_sge text = {.addr = (uintptr_t)buffer,
        .length = strlen(buffer) + 1, .lkey = p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = 2,
        .sg_list = &text, .num_sge = 1, .opcode = IBV_WR_SEND,
        .send_flags = IBV_SEND_SIGNALED}, *bad;
    struct ibv_wc wc = {0};

    pair_meet(p); /* waits for the server's go-ahead */
    ibv_post_send(p->qp, &wr, &bad);
    while (ibv_poll_cq(p->cq, 1, &wc) == 0)
        ;
    return wc;
}
