/* A completion channel's order of events, reference count and descriptor. */
#include <poll.h>
#include <sys/select.h>
#include "rig.h"

static struct end a, b;

static void reap(struct end *e)
{
    struct ibv_wc wc;
    MUST(wait_wc(e->cq, &wc, PATIENCE_MS) == 1 && wc.status == IBV_WC_SUCCESS);
}

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static int readable(int fd, int ms)
{
    struct pollfd p = {fd, POLLIN};
    return poll(&p, 1, ms) == 1;
}

static void send_flagged(uint64_t id, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, &sge);
    wr.send_flags = flags;
    MUST(post(&a, &wr) == 0);
}

/* Both CQs report to one new channel. */
static struct ibv_comp_channel *channel_pair(void)
{
    struct ibv_comp_channel *ch = ibv_create_comp_channel(rig.ctx);
    MUST(ch);
    struct ibv_qp_init_attr for_a = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 64, "A", ch, 0));
    struct ibv_qp_init_attr for_b = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 64, "B", ch, 0));
    a = end_from("A", &for_a);
    b = end_from("B", &for_b);
    join(&a, &b);
    return ch;
}

static void cq_event(struct ibv_comp_channel *ch)
{
    struct ibv_cq *cq;
    void *name;
    if (!readable(ch->fd, 300)) {
        puts("no event");
        return;
    }
    MUST(ibv_get_cq_event(ch, &cq, &name) == 0);
    printf("event for %s\n", (char *)name);
    ibv_ack_cq_events(cq, 1);
}

static void deliver(int flags)
{
    MUST(recv_at(&b, 10, 0, 64) == 0);
    send_flagged(1, IBV_SEND_SIGNALED | flags);
    reap(&a);
}

static void two_cqs_case(void)
{
    puts("-- two CQs on one channel");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(ibv_req_notify_cq(a.cq, 0) == 0 && ibv_req_notify_cq(b.cq, 0) == 0);
    MUST(one_sided(&b, 1, IBV_WR_RDMA_WRITE, sge_at(&b, 0, 8), a.buf, a.mr->rkey) == 0 && readable(ch->fd, PATIENCE_MS));
    MUST(one_sided(&a, 2, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey) == 0);
    show(&a);
    cq_event(ch);
    cq_event(ch);
    cq_event(ch);
}

static void unread_event_case(void)
{
    puts("-- an unread event goes with its CQ");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(ibv_req_notify_cq(b.cq, 0) == 0);
    deliver(0);
    printf("readable: %d\n", readable(ch->fd, PATIENCE_MS));
    MUST(ibv_destroy_qp(b.qp) == 0);
    say("destroy_cq", ibv_destroy_cq(b.cq));
    cq_event(ch);
}

static void refcnt_case(void)
{
    puts("-- channel->refcnt counts CQs");
    struct ibv_comp_channel *ch = channel_pair();
    printf("refcnt %d, cq->channel kept %d, context kept %d\n", ch->refcnt, a.cq->channel == ch, ch->context == rig.ctx);
    MUST(ibv_destroy_qp(a.qp) == 0 && ibv_destroy_cq(a.cq) == 0);
    printf("refcnt %d\n", ch->refcnt);
}

static void descriptors_case(void)
{
    puts("-- poll and select on the descriptors");
    struct ibv_comp_channel *ch = channel_pair();
    struct pollfd p[] = {{ch->fd, POLLIN}, {rig.ctx->async_fd, POLLIN}};
    struct timeval patience = {PATIENCE_MS / 1000, 0};
    fd_set set;
    printf("idle: %d\n", poll(p, 2, 0));
    MUST(ibv_req_notify_cq(b.cq, 0) == 0);
    deliver(0);
    FD_ZERO(&set);
    FD_SET(ch->fd, &set);
    printf("select: %d\n", select(ch->fd + 1, &set, NULL, NULL, &patience));
    int n = poll(p, 2, 0);
    printf("poll: %d, channel POLLIN %d, async %d\n", n, p[0].revents == POLLIN, p[1].revents);
    show(&b);
    printf("after polling the CQ: %d\n", poll(p, 2, 0));
    cq_event(ch);
    printf("after taking the event: %d\n", poll(p, 2, 0));
}

int main(void)
{
    rig_open();
    two_cqs_case();
    unread_event_case();
    refcnt_case();
    descriptors_case();
    return 0;
}
