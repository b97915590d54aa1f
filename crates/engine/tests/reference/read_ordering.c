/* A fence, READs queued behind a depth of 1, and a READ scattered across packets. */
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

static void fence_case(void)
{
    puts("-- a fenced SEND carries what the READ before it fetched");
    pair(&a, &b, IBV_QPT_RC);
    strcpy(b.buf + 3000, "fetched");
    MUST(recv_at(&b, 10, 8192, 64) == 0);
    struct ibv_sge into = sge_at(&a, 0, 4000), from = sge_at(&a, 3000, 8);
    struct ibv_send_wr rd = request(1, IBV_WR_RDMA_READ, &into), wr = request(2, IBV_WR_SEND, &from);
    rd.wr.rdma.remote_addr = (uintptr_t)b.buf;
    rd.wr.rdma.rkey = b.mr->rkey;
    rd.next = &wr;
    wr.send_flags |= IBV_SEND_FENCE;
    MUST(post(&a, &rd) == 0);
    show(&a);
    show(&a);
    show(&b);
    printf("B got \"%s\"\n", b.buf + 8192);
}

static void depth_one_case(void)
{
    puts("-- four READs with a depth of 1");
    struct ibv_qp_attr x = good_attr(0), y = x;
    x.max_rd_atomic = y.max_dest_rd_atomic = 1;
    pair_with(x, y, IBV_QPT_RC);
    reads(4, 3000);
    for (int i = 0; i < 4; i++)
        show(&a);
    printf("intact: %d\n", !memcmp(a.buf, b.buf, 12000));
}

static void read_scatter_case(void)
{
    puts("-- a four-packet READ into three SGEs");
    pair(&a, &b, IBV_QPT_RC);
    for (int i = 0; i < 4000; i++)
        b.buf[i] = 1 + i % 251;
    struct ibv_sge sge[] = {sge_at(&a, 8000, 1000), sge_at(&a, 0, 1500), sge_at(&a, 4000, 1001)};
    struct ibv_send_wr wr = request(1, IBV_WR_RDMA_READ, sge);
    wr.num_sge = 3;
    wr.wr.rdma.remote_addr = (uintptr_t)b.buf;
    wr.wr.rdma.rkey = b.mr->rkey;
    MUST(post(&a, &wr) == 0);
    show(&a);
    printf("pieces intact: %d %d %d, bytes after them: %d %d %d\n", !memcmp(a.buf + 8000, b.buf, 1000),
           !memcmp(a.buf, b.buf + 1000, 1500), !memcmp(a.buf + 4000, b.buf + 2500, 1001), a.buf[9000], a.buf[1500], a.buf[5001]);
}

int main(void)
{
    rig_open();
    fence_case();
    depth_one_case();
    read_scatter_case();
    return 0;
}
