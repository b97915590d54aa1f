/* Read depths of 0 do not hinder a WRITE, but such a responder refuses a READ. */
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

static void reads(int n, uint32_t length)
{
    struct ibv_sge sge[8];
    struct ibv_send_wr wr[8];
    for (int i = 0; i < BUF_SIZE; i++)
        b.buf[i] = i % 251;
    for (int i = 0; i < n; i++) {
        sge[i] = sge_at(&a, i * length, length);
        wr[i] = request(i + 1, IBV_WR_RDMA_READ, &sge[i]);
        wr[i].wr.rdma.remote_addr = (uintptr_t)b.buf + i * length;
        wr[i].wr.rdma.rkey = b.mr->rkey;
        wr[i].next = i + 1 < n ? &wr[i + 1] : NULL;
    }
    say("post", post(&a, wr));
}

static void depth_zero_write_case(void)
{
    puts("-- WRITE with both depths 0");
    struct ibv_qp_attr x = good_attr(0), y = x;
    x.max_rd_atomic = y.max_dest_rd_atomic = 0;
    pair_with(x, y, IBV_QPT_RC);
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey) == 0);
    show(&a);
}

static void dest_depth_zero_case(void)
{
    puts("-- READ with max_dest_rd_atomic 0 at the responder");
    struct ibv_qp_attr x = good_attr(0), y = x;
    y.max_dest_rd_atomic = 0;
    pair_with(x, y, IBV_QPT_RC);
    reads(1, 8);
    show(&a);
    states();
}

int main(void)
{
    rig_open();
    depth_zero_write_case();
    dest_depth_zero_case();
    return 0;
}
