/* An SRQ when empty, under its limit, with WRITE_WITH_IMM, and after a QP has failed. */
#include <poll.h>
#include "rig.h"

static struct end a, b;

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static int readable(int fd, int ms)
{
    struct pollfd p = {fd, POLLIN};
    return poll(&p, 1, ms) == 1;
}

static void async_events(void)
{
    struct ibv_async_event ev;
    int n = 0;
    for (; readable(rig.ctx->async_fd, QUIET_MS); n++) {
        MUST(ibv_get_async_event(rig.ctx, &ev) == 0);
        printf("async: %s\n", ibv_event_type_str(ev.event_type));
        ibv_ack_async_event(&ev);
    }
    if (!n)
        puts("async: none");
}

static void write_imm(uint32_t length, uint32_t rkey, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, length);
    struct ibv_send_wr wr = request(1, IBV_WR_RDMA_WRITE_WITH_IMM, &sge);
    memset(a.buf, 'w', length);
    wr.send_flags |= flags;
    wr.imm_data = htonl(0x1234);
    wr.wr.rdma.remote_addr = (uintptr_t)b.buf + 4096;
    wr.wr.rdma.rkey = rkey;
    MUST(post(&a, &wr) == 0);
}

static struct ibv_srq *srq_new(struct ibv_pd *pd, int limit)
{
    struct ibv_srq_init_attr init = {.attr = {.max_wr = 8, .max_sge = 2, .srq_limit = limit}};
    struct ibv_srq *srq = ibv_create_srq(pd, &init);
    MUST(srq);
    return srq;
}

/* B takes its receives from the SRQ. */
static void srq_pair(struct ibv_srq *srq, enum ibv_qp_type type)
{
    struct ibv_qp_init_attr init = qp_recipe(type, NULL);
    init.srq = srq;
    a = end_new("A", type);
    b = end_from("B", &init);
    join(&a, &b);
}

static int srq_recv(struct ibv_srq *srq, uint64_t id, struct ibv_sge sge)
{
    struct ibv_recv_wr wr = {.wr_id = id, .sg_list = &sge, .num_sge = 1}, *bad;
    return ibv_post_srq_recv(srq, &wr, &bad);
}

static int srq_arm(struct ibv_srq *srq, uint32_t limit)
{
    struct ibv_srq_attr attr = {.srq_limit = limit};
    return ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT);
}

static void srq_rnr_case(void)
{
    puts("-- an empty SRQ makes the sender wait");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    MUST(send_at(&a, 1, 0, 8) == 0);
    show_quiet(&a);
    MUST(srq_recv(srq, 10, sge_at(&b, 0, 64)) == 0);
    show(&a);
    show(&b);
}

static void srq_arm_low_case(void)
{
    puts("-- arming a limit above the present count");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    MUST(srq_recv(srq, 10, sge_at(&b, 0, 64)) == 0 && srq_recv(srq, 11, sge_at(&b, 0, 64)) == 0);
    say("arm", srq_arm(srq, 5));
    async_events();
    MUST(send_at(&a, 1, 0, 8) == 0);
    show(&b);
    async_events();
}

static void srq_imm_case(void)
{
    puts("-- WRITE_WITH_IMM takes a receive from the SRQ");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    MUST(srq_recv(srq, 10, sge_at(&b, 0, 64)) == 0);
    write_imm(100, b.mr->rkey, 0);
    show(&a);
    show(&b);
}

static void srq_survives_case(void)
{
    puts("-- SRQ receives outlive a QP's error and its destruction");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    struct ibv_sge sge = sge_at(&b, 0, 64);
    MUST(srq_recv(srq, 10, sge) == 0 && srq_recv(srq, 11, sge) == 0);
    force(b.qp, IBV_QPS_ERR);
    show_quiet(&b);
    say("destroy_qp", ibv_destroy_qp(b.qp));
    srq_pair(srq, IBV_QPT_RC);
    MUST(send_at(&a, 1, 0, 8) == 0);
    show(&a);
    show(&b);
}

int main(void)
{
    rig_open();
    srq_rnr_case();
    srq_arm_low_case();
    srq_imm_case();
    srq_survives_case();
    return 0;
}
