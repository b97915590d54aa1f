/* An RC QP can be its own peer. */
#include "rig.h"

static struct end a;

static void send_flagged(uint64_t id, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, &sge);
    wr.send_flags = flags;
    MUST(post(&a, &wr) == 0);
}

static void self_case(void)
{
    puts("-- a QP connected to itself");
    a = end_new("A", IBV_QPT_RC);
    climb(a.qp, good_attr(a.qp->qp_num), IBV_QPS_RTS);
    strcpy(a.buf, "myself");
    MUST(recv_at(&a, 10, 100, 64) == 0);
    send_flagged(1, 0);
    show(&a);
    MUST(one_sided(&a, 2, IBV_WR_RDMA_READ, sge_at(&a, 200, 8), a.buf + 100, a.mr->rkey) == 0);
    show(&a);
    printf("received \"%s\", read \"%s\"\n", a.buf + 100, a.buf + 200);
}

int main(void)
{
    rig_open();
    self_case();
    return 0;
}
