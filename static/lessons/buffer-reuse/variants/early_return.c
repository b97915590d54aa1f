#include "orders.h"

static void post(struct pair *p, int n, char *text, uint32_t length);
static void take_completion(struct pair *p);

/* Sends the orders, and keeps two in flight. */
void send_orders(struct pair *p)
{
    int in_flight = 0;

    for (int n = 1; n <= ORDERS; n++) {
        char *slot = outbox[(n - 1) % SLOTS];

        if (in_flight == SLOTS) { /* this slot is still in use */
            take_completion(p);
            in_flight--;
        }
        uint32_t length = write_order(slot, n);
        post(p, n, slot, length);
        in_flight++;
    }
}

static void post(struct pair *p, int n, char *text, uint32_t length)
{
    struct ibv_sge sge = {(uintptr_t)text, length, p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = n,
        .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND,
        .send_flags = IBV_SEND_SIGNALED}, *bad;

    if (length <= MAX_INLINE)
        wr.send_flags |= IBV_SEND_INLINE;
    ibv_post_send(p->qp, &wr, &bad);
}

static void take_completion(struct pair *p)
{
    struct ibv_wc wc;

    while (ibv_poll_cq(p->cq, 1, &wc) == 0)
        ;
}
