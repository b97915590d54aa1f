/* Polling in batches, and ibv_resize_cq. */
#include "rig.h"

static struct end a, b;

static void drain(struct end *e)
{
    struct ibv_wc wc;
    int n = 0;
    for (; wait_wc(e->cq, &wc, 300) == 1; n++)
        print_wc(e->name, &wc);
    if (!n)
        printf("%s: no completion\n", e->name);
}

static void reap(struct end *e)
{
    struct ibv_wc wc;
    MUST(wait_wc(e->cq, &wc, PATIENCE_MS) == 1 && wc.status == IBV_WC_SUCCESS);
}

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static void send_flagged(uint64_t id, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, &sge);
    wr.send_flags = flags;
    MUST(post(&a, &wr) == 0);
}

/* Leaves n completions in A's CQ; the SEND behind them shows that they were carried out. */
static void writes(int n)
{
    for (int i = 1; i <= n; i++)
        MUST(one_sided(&a, i, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey) == 0);
    MUST(recv_at(&b, 99, 0, 64) == 0);
    send_flagged(99, 0);
    reap(&b);
    usleep(QUIET_MS * 1000);
}

static void poll_many_case(void)
{
    puts("-- polling several at once");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_wc wc[8];
    int asks[] = {0, 2, 8, 8};
    writes(5);
    for (int i = 0; i < COUNT(asks); i++) {
        int n = ibv_poll_cq(a.cq, asks[i], wc);
        printf("asked for %d, got %d\n", asks[i], n);
        for (int j = 0; j < n; j++)
            print_wc("A", &wc[j]);
    }
}

static void poll_negative_case(void)
{
    puts("-- num_entries -1");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_wc wc[8];
    writes(1);
    printf("poll_cq: %d\n", ibv_poll_cq(a.cq, -1, wc));
    show(&a);
}

static void resize_grow_case(void)
{
    puts("-- growing a CQ keeps its contents");
    pair(&a, &b, IBV_QPT_RC);
    writes(3);
    say("resize_cq", ibv_resize_cq(a.cq, 1000));
    printf("cqe >= asked: %d\n", a.cq->cqe >= 1000);
    drain(&a);
}

static void resize_shrink_case(void)
{
    puts("-- shrinking an empty CQ");
    pair(&a, &b, IBV_QPT_RC);
    say("resize_cq", ibv_resize_cq(a.cq, 8));
    printf("cqe >= asked: %d\n", a.cq->cqe >= 8);
    writes(2);
    drain(&a);
}

static void resize_below_case(void)
{
    puts("-- shrinking a CQ below its contents");
    pair(&a, &b, IBV_QPT_RC);
    writes(5);
    say("resize_cq", ibv_resize_cq(a.cq, 2));
    drain(&a);
}

static void resize_zero_case(void)
{
    puts("-- resizing to 0");
    pair(&a, &b, IBV_QPT_RC);
    say("resize_cq", ibv_resize_cq(a.cq, 0));
}

static void resize_range_case(void)
{
    puts("-- resizing out of range");
    pair(&a, &b, IBV_QPT_RC);
    say("to -1", ibv_resize_cq(a.cq, -1));
    say("to max_cqe + 1", ibv_resize_cq(a.cq, rig.dev.max_cqe + 1));
}

int main(void)
{
    rig_open();
    poll_many_case();
    poll_negative_case();
    resize_grow_case();
    resize_shrink_case();
    resize_below_case();
    resize_zero_case();
    resize_range_case();
    return 0;
}
