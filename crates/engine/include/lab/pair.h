/* The chores of a lesson on several hosts: a TCP line to a peer, one of each verbs object, and a connected QP.
 * It is ordinary C over the verbs. A call that fails ends the run with lab_fail. */
#ifndef LAB_PAIR_H
#define LAB_PAIR_H

#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <lab/harness.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PAIR_QKEY = 0x11111111,
    PAIR_REMOTE_RIGHTS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC,
};

/* What one end tells the other. */
struct pair_card {
    union ibv_gid gid;
    uint64_t addr;
    uint32_t rkey, qpn, psn;
    uint16_t lid, mtu;
};

/* One end of a connection. It must start zeroed. */
struct pair {
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_mr *mr;
    struct ibv_qp *qp;
    struct ibv_ah *ah; /* for UD */
    struct pair_card own, peer;
    struct ibv_qp_attr attr; /* what pair_move gives the QP */
    int line;                /* the TCP socket */
    bool borrows;            /* all but the QP belongs to another pair */
};

struct pair_options {
    int peer;              /* the other host's number */
    void *memory;          /* what to register, if anything */
    size_t size;
    int access;            /* the region's rights; by default all */
    enum ibv_qp_type type; /* by default RC */
    uint32_t depth;        /* of each work queue; by default 8 */
    uint32_t max_inline;
    int cqe;               /* by default 64 */
    uint8_t gid_index;
    bool stays_in_reset;
    struct pair *beside;   /* shares that pair's context, PD, CQ and region */
};

static inline void __pair_check(bool holds, const char *call, int error)
{
    if (!holds)
        lab_fail("`%s` fails: %s", call, strerror(error));
}

#define __pair_make(place, call, ...) ((place) = call(__VA_ARGS__), __pair_check((place) != NULL, #call, errno))
#define __pair_call(call, ...) do { int error = call(__VA_ARGS__); __pair_check(!error, #call, error); } while (0)

/* Opens the line. The host with the lower number listens, so it must get here first, as it does in set-up. */
static inline void pair_dial(struct pair *p, int peer)
{
    int own = lab_host(), lower = own < peer ? own : peer, fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(18515 + own + peer - lower)};

    address.sin_addr.s_addr = htonl(0xc0000201 + lower);
    if (own == peer)
        lab_fail("host %d cannot be its own peer", own);
    if (own == lower) {
        bind(fd, (struct sockaddr *)&address, sizeof address);
        listen(fd, 1);
        p->line = accept(fd, NULL, NULL);
        close(fd);
    } else if (connect(p->line = fd, (struct sockaddr *)&address, sizeof address)) {
        lab_fail("host %d has not dialled yet: dial before `lab_begin`, and call `lab_input` on all hosts or none first", peer);
    }
}

/* Sends bytes over the line, and does not wait. */
static inline void pair_tell(struct pair *p, const void *data, size_t size)
{
    send(p->line, data, size, MSG_NOSIGNAL);
}

/* Waits for bytes from the line. */
static inline void pair_hear(struct pair *p, void *data, size_t size)
{
    if (recv(p->line, data, size, MSG_WAITALL) != (ssize_t)size)
        lab_fail("the peer has gone, and this host still waits to hear from it");
}

/* Returns once the peer has called it too. */
static inline void pair_meet(struct pair *p)
{
    char token = 0;

    pair_tell(p, &token, 1);
    pair_hear(p, &token, 1);
}

/* Swaps cards with the peer, and fills in `attr` from them. It needs `context`, `qp` and the line. */
static inline void pair_exchange(struct pair *p)
{
    uint8_t gid_index = p->attr.ah_attr.grh.sgid_index;
    struct ibv_port_attr port;

    __pair_call(ibv_query_port, p->context, 1, &port);
    p->own = (struct pair_card){
        .qpn = p->qp->qp_num, .psn = 100 * (lab_host() + 1), .lid = port.lid, .mtu = port.active_mtu};
    if (p->mr) {
        p->own.addr = (uintptr_t)p->mr->addr;
        p->own.rkey = p->mr->rkey;
    }
    if (ibv_query_gid(p->context, 1, gid_index, &p->own.gid))
        lab_fail("the port has no GID at index %u", gid_index);
    pair_tell(p, &p->own, sizeof p->own);
    pair_hear(p, &p->peer, sizeof p->peer);
    p->attr = (struct ibv_qp_attr){
        .port_num = 1, .qp_access_flags = PAIR_REMOTE_RIGHTS, .qkey = PAIR_QKEY,
        .path_mtu = p->own.mtu < p->peer.mtu ? p->own.mtu : p->peer.mtu,
        .dest_qp_num = p->peer.qpn, .rq_psn = p->peer.psn, .sq_psn = p->own.psn,
        .max_rd_atomic = 4, .max_dest_rd_atomic = 4,
        .min_rnr_timer = 12, .timeout = 14, .retry_cnt = 7, .rnr_retry = 7,
        .ah_attr = {.dlid = p->peer.lid, .port_num = 1, .is_global = port.link_layer == IBV_LINK_LAYER_ETHERNET,
                    .grh = {.dgid = p->peer.gid, .sgid_index = gid_index, .hop_limit = 1}},
    };
}

/* Moves the QP to `state`, with the fields of `attr` that its type needs there. */
static inline void pair_move(struct pair *p, enum ibv_qp_state state)
{
    bool is_rc = p->qp->qp_type == IBV_QPT_RC, is_ud = p->qp->qp_type == IBV_QPT_UD;
    int mask = IBV_QP_STATE;

    if (state == IBV_QPS_INIT)
        mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | (is_ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
    if (state == IBV_QPS_RTR && !is_ud)
        mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (state == IBV_QPS_RTR && is_rc)
        mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    if (state == IBV_QPS_RTS)
        mask |= IBV_QP_SQ_PSN;
    if (state == IBV_QPS_RTS && is_rc)
        mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    p->attr.qp_state = state;
    __pair_call(ibv_modify_qp, p->qp, &p->attr, mask);
}

static inline void __pair_open(struct pair *p, struct pair_options o)
{
    uint32_t depth = o.depth ? o.depth : 8;

    if (!p->line)
        pair_dial(p, o.peer);
    if (o.beside) {
        *p = (struct pair){.context = o.beside->context, .pd = o.beside->pd, .channel = o.beside->channel,
                           .cq = o.beside->cq, .mr = o.beside->mr, .line = p->line, .borrows = true};
    } else {
        struct ibv_device **devices = ibv_get_device_list(NULL);

        __pair_make(p->context, ibv_open_device, devices[0]);
        ibv_free_device_list(devices);
        __pair_make(p->pd, ibv_alloc_pd, p->context);
        __pair_make(p->channel, ibv_create_comp_channel, p->context);
        __pair_make(p->cq, ibv_create_cq, p->context, o.cqe ? o.cqe : 64, NULL, p->channel, 0);
        if (o.memory)
            __pair_make(p->mr, ibv_reg_mr, p->pd, o.memory, o.size,
                        o.access ? o.access : IBV_ACCESS_LOCAL_WRITE | PAIR_REMOTE_RIGHTS);
    }
    struct ibv_qp_init_attr init = {.qp_type = o.type ? o.type : IBV_QPT_RC, .send_cq = p->cq, .recv_cq = p->cq,
                                    .cap = {depth, depth, 1, 1, o.max_inline}};
    __pair_make(p->qp, ibv_create_qp, p->pd, &init);
    p->attr.ah_attr.grh.sgid_index = o.gid_index;
    pair_exchange(p);
    if (!o.stays_in_reset)
        pair_move(p, IBV_QPS_INIT);
}

/* Dials if it has not, makes the objects, swaps cards and leaves the QP in INIT. The arguments are fields of pair_options. */
#define pair_open(p, ...) __pair_open(p, (struct pair_options){__VA_ARGS__})

/* Takes the QP from RESET or INIT to RTS, and returns once the peer's is there too. */
static inline void pair_connect(struct pair *p)
{
    if (p->qp->state == IBV_QPS_RESET)
        pair_move(p, IBV_QPS_INIT);
    pair_move(p, IBV_QPS_RTR);
    pair_move(p, IBV_QPS_RTS);
    if (p->qp->qp_type == IBV_QPT_UD && !p->ah)
        __pair_make(p->ah, ibv_create_ah, p->pd, &p->attr.ah_attr);
    pair_meet(p);
}

/* Posts a receive into bytes of the region. */
static inline void pair_post_recv(struct pair *p, uint64_t wr_id, void *data, uint32_t size)
{
    struct ibv_sge sge = {(uintptr_t)data, size, p->mr->lkey};
    struct ibv_recv_wr wr = {.wr_id = wr_id, .sg_list = &sge, .num_sge = 1}, *bad;

    __pair_call(ibv_post_recv, p->qp, &wr, &bad);
}

/* Posts a signaled SEND of bytes of the region. */
static inline void pair_post_send(struct pair *p, uint64_t wr_id, const void *data, uint32_t size)
{
    struct ibv_sge sge = {(uintptr_t)data, size, p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = wr_id, .sg_list = &sge, .num_sge = 1,
                             .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED}, *bad;

    if (p->ah) {
        wr.wr.ud.ah = p->ah;
        wr.wr.ud.remote_qpn = p->peer.qpn;
        wr.wr.ud.remote_qkey = PAIR_QKEY;
    }
    __pair_call(ibv_post_send, p->qp, &wr, &bad);
}

/* Posts a signaled READ or WRITE between bytes of the region and those at `offset` in the peer's. */
static inline void pair_post_rdma(struct pair *p, enum ibv_wr_opcode opcode, uint64_t wr_id, void *data,
                                  uint32_t size, uint64_t offset)
{
    struct ibv_sge sge = {(uintptr_t)data, size, p->mr->lkey};
    struct ibv_send_wr wr = {.wr_id = wr_id, .sg_list = &sge, .num_sge = 1, .opcode = opcode,
                             .send_flags = IBV_SEND_SIGNALED, .wr.rdma = {p->peer.addr + offset, p->peer.rkey}}, *bad;

    __pair_call(ibv_post_send, p->qp, &wr, &bad);
}

/* Polls until there is a completion, good or bad. */
static inline struct ibv_wc pair_wait(struct pair *p)
{
    struct ibv_wc wc;

    while (ibv_poll_cq(p->cq, 1, &wc) == 0)
        ;
    return wc;
}

/* The same, but a completion that failed ends the run. */
static inline struct ibv_wc pair_complete(struct pair *p)
{
    struct ibv_wc wc = pair_wait(p);

    if (wc.status != IBV_WC_SUCCESS)
        lab_fail("request %llu completes with status %d, \"%s\"", (unsigned long long)wc.wr_id, wc.status,
                 ibv_wc_status_str(wc.status));
    return wc;
}

/* Waits until the peer has come here too, or has exited, and destroys what the pair has. One that was opened
 * beside another is closed before that one. */
static inline void pair_close(struct pair *p)
{
    char token;

    shutdown(p->line, SHUT_WR);
    while (read(p->line, &token, 1) > 0)
        ;
    if (p->qp)
        __pair_call(ibv_destroy_qp, p->qp);
    if (p->ah)
        __pair_call(ibv_destroy_ah, p->ah);
    if (p->borrows)
        return;
    if (p->mr)
        __pair_call(ibv_dereg_mr, p->mr);
    if (p->cq)
        __pair_call(ibv_destroy_cq, p->cq);
    if (p->channel)
        __pair_call(ibv_destroy_comp_channel, p->channel);
    if (p->pd)
        __pair_call(ibv_dealloc_pd, p->pd);
    if (p->context)
        ibv_close_device(p->context);
}

#endif
