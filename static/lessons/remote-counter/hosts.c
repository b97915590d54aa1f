/* The connections, and what the harness demands of `take_ticket`. */
#include "ticket.h"

uint64_t word;
static struct pair ends[CLIENTS];

struct counter set_up(void)
{
    struct pair *end = &ends[0];
    bool is_server = lab_host() == 0;

    word = is_server ? FIRST_TICKET : 0;
    pair_open(end, .peer = is_server, .memory = &word,
              .size = sizeof word, .depth = 2);
    pair_connect(end);
    for (int i = 1; is_server && i < CLIENTS; i++) {
        pair_open(&ends[i], .peer = i + 1, .beside = end, .depth = 2);
        pair_connect(&ends[i]);
    }
    return (struct counter){end->qp, end->peer.addr, end->peer.rkey,
                            &word, end->mr->lkey};
}

void post_and_wait(struct counter *c, struct ibv_send_wr *wr)
{
    struct ibv_send_wr *bad;

    wr->send_flags |= IBV_SEND_SIGNALED;
    int error = ibv_post_send(c->qp, wr, &bad);
    lab_require(!error, "`ibv_post_send` fails: %s", strerror(error));
    pair_complete(&ends[0]);
}

/* The client then stays connected until the run ends. */
void report(uint64_t ticket)
{
    pair_tell(&ends[0], &ticket, sizeof ticket);
    pair_hear(&ends[0], &ticket, 1);
}

void judge(void)
{
    unsigned long long tickets[CLIENTS], now;

    for (int i = 0; i < CLIENTS; i++)
        pair_hear(&ends[i], &tickets[i], sizeof tickets[i]);
    now = word;
    for (int i = 0; i < CLIENTS; i++)
        printf("%s has ticket %llu\n", i ? "beta" : "alpha", tickets[i]);
    printf("the counter went from %d to %llu\n", FIRST_TICKET, now);
    for (int i = 1; i < CLIENTS; i++)
        lab_require(tickets[i] != tickets[0],
            "both clients have ticket %llu, and the counter is %llu",
            tickets[i], now);
    lab_require(now == FIRST_TICKET + CLIENTS,
        "the counter is %llu, not %d", now, FIRST_TICKET + CLIENTS);
    for (int i = 0; i < CLIENTS; i++)
        lab_require(tickets[i] >= FIRST_TICKET && tickets[i] < now,
            "a client has ticket %llu, which is not the value that "
            "it added 1 to", tickets[i]);
    lab_done();
    for (int i = CLIENTS - 1; i >= 0; i--)
        ibv_destroy_qp(ends[i].qp);
    ibv_dereg_mr(ends[0].mr);
    ibv_destroy_cq(ends[0].cq);
    ibv_destroy_comp_channel(ends[0].channel);
    ibv_dealloc_pd(ends[0].pd);
    ibv_close_device(ends[0].context);
}
