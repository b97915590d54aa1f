/* Requests that an SRQ refuses. */
#include "rig.h"

static struct end a, b;

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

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

static struct ibv_srq_attr srq_query(struct ibv_srq *srq)
{
    struct ibv_srq_attr attr;
    MUST(ibv_query_srq(srq, &attr) == 0);
    return attr;
}

static int srq_arm(struct ibv_srq *srq, uint32_t limit)
{
    struct ibv_srq_attr attr = {.srq_limit = limit};
    return ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT);
}

static void srq_full_case(void)
{
    puts("-- a full SRQ");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    int n = 0, rc;
    while ((rc = srq_recv(srq, n, sge_at(&b, 0, 64))) == 0 && n < 1000)
        n++;
    printf("%s, took at least what was asked: %d\n", err_name(rc), n >= 8);
}

static void srq_sges_case(void)
{
    puts("-- too many SGEs for an SRQ");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    struct ibv_sge sge[64] = {{0}};
    struct ibv_recv_wr wr = {.sg_list = sge, .num_sge = 64}, *bad = NULL;
    say("post_srq_recv", ibv_post_srq_recv(srq, &wr, &bad));
    printf("bad_wr set: %d\n", bad == &wr);
}

static void srq_big_limit_case(void)
{
    puts("-- a limit above max_wr");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    say("modify_srq", srq_arm(srq, srq_query(srq).max_wr + 1));
    printf("limit %u\n", srq_query(srq).srq_limit);
}

static void srq_wrong_call_case(void)
{
    puts("-- post_recv on a QP that has an SRQ");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_RC);
    printf("refused: %d\n", recv_at(&b, 10, 0, 64) > 0);
}

int main(void)
{
    rig_open();
    srq_full_case();
    srq_sges_case();
    srq_big_limit_case();
    srq_wrong_call_case();
    return 0;
}
