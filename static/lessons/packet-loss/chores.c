/* Connects the QPs, and reads what the server has received. */
#include <poll.h>
#include "sender.h"

enum { CLIENT, SERVER };
enum { LONGEST = 300, GRH_BYTES = 40 };

/* The server has a spare receive, in which a duplicate would show. */
static char slots[MESSAGES + 1][GRH_BYTES + LONGEST];
static int message_length;

void set_up(struct pair *p, enum ibv_qp_type type, int length)
{
    message_length = length;
    pair_open(p, .peer = !lab_host(), .type = type, .depth = 4,
              .memory = slots, .size = sizeof slots);
    p->attr.sq_psn = p->attr.rq_psn = 1;
    for (int i = 0; i <= MESSAGES; i++) {
        if (lab_host() == SERVER)
            pair_post_recv(p, i + 1, slots[i], sizeof slots[i]);
        else
            slots[i][0] = i + 1;
    }
    if (lab_host() == SERVER || type != IBV_QPT_RC) {
        pair_connect(p);
        return;
    }
    pair_move(p, IBV_QPS_RTR);
    start_sending(p->qp);
    lab_require(p->qp->state == IBV_QPS_RTS,
        "`start_sending` has not taken the QP to RTS");
    pair_meet(p);
}

void post_message(struct pair *p, int number)
{
    lab_require(number >= 1 && number <= MESSAGES,
        "there is no message %d", number);
    pair_post_send(p, number, slots[number - 1], message_length);
}

void tell_status(struct pair *p, enum ibv_wc_status status)
{
    if (status > IBV_WC_GENERAL_ERR)
        lab_fail("`send_all` returns %d, which is no status", status);
    pair_tell(p, &status, sizeof status);
}

int read_messages(struct pair *p)
{
    struct ibv_wc wc[MESSAGES + 1];
    /* On UD, a receive's first 40 bytes are kept for a GRH. */
    int start = p->qp->qp_type == IBV_QPT_UD ? GRH_BYTES : 0;

    /* Without ACKs, packets may still be on their way. */
    if (p->qp->qp_type != IBV_QPT_RC)
        poll(&(struct pollfd){p->channel->fd, POLLIN}, 1, 10);

    int count = ibv_poll_cq(p->cq, MESSAGES + 1, wc);
    for (int i = 0; i < count; i++) {
        int number = slots[i][start];
        printf("receive %d holds message %d\n", i + 1, number);
        lab_require(p->qp->qp_type != IBV_QPT_RC || number == i + 1,
            "receive %d holds message %d", i + 1, number);
    }
    return count;
}
