/* What becomes of sends that are still waiting when their QP is stopped. */
#include "rig.h"

static struct end a, b;

static void pair_with(struct ibv_qp_attr for_a, struct ibv_qp_attr for_b, enum ibv_qp_type type)
{
    a = end_new("A", type);
    b = end_new("B", type);
    for_a.dest_qp_num = b.qp->qp_num;
    for_b.dest_qp_num = a.qp->qp_num;
    climb(a.qp, for_a, IBV_QPS_RTS);
    climb(b.qp, for_b, IBV_QPS_RTS);
}

static void states(void)
{
    show_state(&a);
    show_state(&b);
}

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static void send_flagged(uint64_t id, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, &sge);
    wr.send_flags = flags;
    MUST(post(&a, &wr) == 0);
}

static void timeout_zero_case(void)
{
    puts("-- timeout 0 waits for ever");
    struct ibv_qp_attr x = good_attr(0), y = x;
    x.timeout = x.retry_cnt = 0;
    pair_with(x, y, IBV_QPT_RC);
    force(b.qp, IBV_QPS_ERR);
    MUST(send_at(&a, 1, 0, 8) == 0);
    show_cq("A", a.cq, 1000);
    show_state(&a);
    force(a.qp, IBV_QPS_ERR);
    show(&a);
}

static void err_while_rnr_case(void)
{
    puts("-- ERR with three sends waiting on RNR, the second unsignaled");
    pair(&a, &b, IBV_QPT_RC);
    send_flagged(1, IBV_SEND_SIGNALED);
    send_flagged(2, 0);
    send_flagged(3, IBV_SEND_SIGNALED);
    show_quiet(&a);
    force(a.qp, IBV_QPS_ERR);
    show(&a);
    show(&a);
    show(&a);
    show_quiet(&a);
    states();
}

static void reset_while_rnr_case(void)
{
    puts("-- RESET with a send waiting on RNR");
    pair(&a, &b, IBV_QPT_RC);
    send_flagged(1, IBV_SEND_SIGNALED);
    show_quiet(&a);
    force(a.qp, IBV_QPS_RESET);
    show_quiet(&a);
    MUST(recv_at(&b, 10, 0, 64) == 0);
    show_quiet(&b);
}

static void destroy_pending_case(void)
{
    puts("-- destroying a QP with a send and a receive outstanding");
    pair(&a, &b, IBV_QPT_RC);
    MUST(recv_at(&a, 10, 0, 64) == 0 && send_at(&a, 1, 0, 8) == 0);
    show_quiet(&a);
    say("destroy_qp", ibv_destroy_qp(a.qp));
    show_quiet(&a);
}

int main(void)
{
    rig_open();
    timeout_zero_case();
    err_while_rnr_case();
    reset_while_rnr_case();
    destroy_pending_case();
    return 0;
}
