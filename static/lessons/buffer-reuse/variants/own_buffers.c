#include "jobs.h"

/* Sends the jobs, and keeps two in flight. */
void send_jobs(struct pair *p)
{
    char texts[JOBS][SLOT_SIZE];
    int in_flight = 0;

    for (int n = 1; n <= JOBS; n++) {
        char *slot = texts[n - 1];
        int length = write_job(slot, n);

        if (in_flight == SLOTS) { /* the queue is full */
            take_completion(p);
            in_flight--;
        }
        post(p, n, slot, length);
        in_flight++;
    }
    for (; in_flight > 0; in_flight--)
        take_completion(p);
}

void post(struct pair *p, int n, char *text, int length)
{
    struct ibv_sge sge = {.addr = (uintptr_t)text,
        .length = length, .lkey = p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = n, .sg_list = &sge,
        .num_sge = 1, .opcode = IBV_WR_SEND,
        .send_flags = IBV_SEND_SIGNALED}, *bad;

    if (length <= MAX_INLINE)
        wr.send_flags |= IBV_SEND_INLINE;
    ibv_post_send(p->qp, &wr, &bad);
}

void take_completion(struct pair *p)
{
    struct ibv_wc wc;

    while (ibv_poll_cq(p->cq, 1, &wc) == 0)
        ;
}
