/* What both harnesses share: the tables as the lesson gives them
 * to the subnet manager, and one QP. */
#include <poll.h>
#include "hosts.h"

struct seen seen;
struct end end = {.buffer = "hello"};

static struct ibv_sge text = {.length = 5};
struct ibv_send_wr *refused, hello = {.wr_id = 1,
    .opcode = IBV_WR_SEND, .sg_list = &text, .num_sge = 1};

/* Every host runs the program. This gives its number. The manager's
 * has nothing to do: the subnet manager and the SA are the lab's. */
int take_part(void)
{
    if (lab_host() == 0)
        exit(0);
    seen.client = lab_input("client");
    seen.server = lab_input("server");
    seen.alone = seen.client == seen.server;
    if (seen.alone && lab_host() == seen.client) {
        lab_begin();
        poll(NULL, 0, 1); /* so that the run has a step to show */
        exit(finish("the client and the server are one host"));
    }
    return lab_host();
}

uint16_t entry_of(int host, int index)
{
    static const char *names[] = {NULL, "alpha", "beta", "gamma"};

    return lab_input(names[host]) >> 16 * index;
}

/* The entry of key's partition that reaches most peers, or -1. */
int best_entry(int host, uint16_t key)
{
    int best = -1;

    for (int i = 0; i < ENTRIES && PARTITION(key); i++) {
        uint16_t entry = entry_of(host, i);
        if (PARTITION(entry) == PARTITION(key) &&
            (best < 0 || IS_FULL(entry)))
            best = i;
    }
    return best;
}

/* Leaves an RC QP in INIT, and takes a UD QP on to RTS. */
struct ibv_qp *create_qp(enum ibv_qp_type type, uint16_t index)
{
    struct ibv_context *verbs = end.verbs;
    __be16 entry;

    lab_require(!ibv_query_pkey(verbs, 1, index, &entry),
        "the lookup gives index %u, which is past the table's end",
        index);
    end.pd = ibv_alloc_pd(verbs);
    end.channel = ibv_create_comp_channel(verbs);
    end.cq = ibv_create_cq(verbs, 1, NULL, end.channel, 0);
    end.mr = ibv_reg_mr(end.pd, end.buffer, sizeof end.buffer,
                        IBV_ACCESS_LOCAL_WRITE);
    ibv_req_notify_cq(end.cq, 0);
    end.qp = ibv_create_qp(end.pd, &(struct ibv_qp_init_attr){
        .qp_type = type, .send_cq = end.cq, .recv_cq = end.cq,
        .cap = {1, 1, 1, 1}, .sq_sig_all = 1});

    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT,
        .pkey_index = index, .port_num = 1, .qkey = QKEY};
    ibv_modify_qp(end.qp, &attr,
        IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
        (type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
    if (type == IBV_QPT_UD) {
        attr.qp_state = IBV_QPS_RTR;
        ibv_modify_qp(end.qp, &attr, IBV_QP_STATE);
        attr.qp_state = IBV_QPS_RTS;
        ibv_modify_qp(end.qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN);
    }
    text.addr = (uintptr_t)end.buffer;
    text.lkey = end.mr->lkey;
    seen.index = index;
    seen.key = ntohs(entry);
    seen.chosen = lab_host() == seen.client;
    return end.qp;
}

void post_receive(struct ibv_qp *qp, struct ibv_mr *mr)
{
    struct ibv_sge sge = {(uintptr_t)mr->addr, mr->length, mr->lkey};
    struct ibv_recv_wr wr = {.wr_id = 1, .sg_list = &sge, .num_sge = 1};
    struct ibv_recv_wr *refused;

    ibv_post_recv(qp, &wr, &refused);
}

enum ibv_wc_status await_completion(void)
{
    struct ibv_cq *cq;
    struct ibv_wc wc;
    void *owner;

    ibv_get_cq_event(end.channel, &cq, &owner);
    ibv_ack_cq_events(cq, 1);
    ibv_poll_cq(cq, 1, &wc);
    return wc.status;
}

int finish(const char *how)
{
    puts(how);
    if (end.qp) {
        ibv_destroy_qp(end.qp);
        ibv_dereg_mr(end.mr);
        ibv_destroy_cq(end.cq);
        ibv_destroy_comp_channel(end.channel);
        ibv_dealloc_pd(end.pd);
    }
    lab_done();
    return 0;
}
