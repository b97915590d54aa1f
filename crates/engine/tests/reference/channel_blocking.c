/* The calls that block: ibv_get_cq_event, and ibv_destroy_cq before the acknowledgement. */
#include <pthread.h>
#include "rig.h"

static struct end a, b;
static _Atomic int returned;

static void reap(struct end *e)
{
    struct ibv_wc wc;
    MUST(wait_wc(e->cq, &wc, PATIENCE_MS) == 1 && wc.status == IBV_WC_SUCCESS);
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

static void deliver(int flags)
{
    MUST(recv_at(&b, 10, 0, 64) == 0);
    send_flagged(1, IBV_SEND_SIGNALED | flags);
    reap(&a);
}

static void *wait_for_event(void *ch)
{
    struct ibv_cq *cq;
    void *name;
    MUST(ibv_get_cq_event(ch, &cq, &name) == 0);
    ibv_ack_cq_events(cq, 1);
    returned = 1;
    return name;
}

static void *destroy_cq(void *cq)
{
    int rc = ibv_destroy_cq(cq);
    returned = 1;
    return (void *)err_name(rc);
}

static void blocking_get_case(void)
{
    puts("-- ibv_get_cq_event blocks in a second thread");
    struct ibv_comp_channel *ch = channel_pair();
    pthread_t thread;
    void *result;
    returned = 0;
    MUST(ibv_req_notify_cq(b.cq, 0) == 0 && pthread_create(&thread, NULL, wait_for_event, ch) == 0);
    usleep(QUIET_MS * 1000);
    printf("returned early: %d\n", returned);
    deliver(0);
    pthread_join(thread, &result);
    printf("woken for %s\n", (char *)result);
    show(&b);
}

static void blocking_destroy_case(void)
{
    puts("-- ibv_destroy_cq waits for the acknowledgement");
    struct ibv_comp_channel *ch = channel_pair();
    pthread_t thread;
    void *result;
    returned = 0;
    struct ibv_cq *cq;
    MUST(ibv_req_notify_cq(b.cq, 0) == 0);
    deliver(0);
    MUST(ibv_get_cq_event(ch, &cq, &result) == 0 && ibv_destroy_qp(b.qp) == 0);
    MUST(pthread_create(&thread, NULL, destroy_cq, cq) == 0);
    usleep(QUIET_MS * 1000);
    printf("returned early: %d\n", returned);
    ibv_ack_cq_events(cq, 1);
    pthread_join(thread, &result);
    printf("destroy_cq: %s\n", (char *)result);
}

int main(void)
{
    rig_open();
    blocking_get_case();
    blocking_destroy_case();
    return 0;
}
