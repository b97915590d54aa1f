/* Two hosts that connect a QP by hand. The one with no argument is the server.
 * Each stage fills in correct values for the next, and a program may spoil them in between. */
#include <arpa/inet.h>
#include <endian.h>
#include <infiniband/verbs.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define MUST(holds) do { if (!(holds)) { fprintf(stderr, "failed: %s\n", #holds); exit(1); } } while (0)

enum { SIZE = 8192, QKEY = 0x1111 };
enum { ALL_RIGHTS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ };

struct card { union ibv_gid gid; uint64_t addr; uint32_t qpn, psn, rkey, lid; };

static int is_server, sock, rights = ALL_RIGHTS, rtr_mask;
static char *buf;
static struct ibv_context *ctx;
static struct ibv_port_attr port;
static struct ibv_comp_channel *channel;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static struct ibv_qp *qp;
static struct ibv_qp_init_attr init;
static struct ibv_qp_attr attr;
static struct card own, peer;
static struct ibv_sge sge;
static struct ibv_send_wr wr;
static struct ibv_wc wc;

static void open_device(int argc, char **argv)
{
    struct addrinfo hints = { .ai_flags = AI_PASSIVE, .ai_family = AF_INET, .ai_socktype = SOCK_STREAM }, *to;
    is_server = argc == 1;
    MUST(getaddrinfo(is_server ? NULL : argv[1], "18515", &hints, &to) == 0);
    sock = socket(AF_INET, SOCK_STREAM, 0);
    if (is_server)
        MUST(!bind(sock, to->ai_addr, to->ai_addrlen) && !listen(sock, 1) && (sock = accept(sock, NULL, NULL)) >= 0);
    else
        MUST(connect(sock, to->ai_addr, to->ai_addrlen) == 0);

    MUST(ctx = ibv_open_device(ibv_get_device_list(NULL)[0]));
    MUST(ibv_query_port(ctx, 1, &port) == 0);
    MUST(pd = ibv_alloc_pd(ctx));
    MUST(channel = ibv_create_comp_channel(ctx));
    MUST(cq = ibv_create_cq(ctx, 64, NULL, channel, 0));
    MUST(buf = calloc(1, SIZE));
    init = (struct ibv_qp_init_attr){ .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq, .cap = { 8, 8, 1, 1, 0 } };
}

static void make_qp(void)
{
    MUST(mr = ibv_reg_mr(pd, buf, SIZE, rights));
    MUST(qp = ibv_create_qp(pd, &init));
    own = (struct card){ .addr = (uintptr_t)buf, .qpn = qp->qp_num, .psn = is_server ? 100 : 200, .rkey = mr->rkey, .lid = port.lid };
    MUST(ibv_query_gid(ctx, 1, 0, &own.gid) == 0);
}

/* Neither side passes until the other has come this far. */
static void meet(void)
{
    char byte = 0;
    MUST(write(sock, &byte, 1) == 1 && read(sock, &byte, 1) == 1);
}

static void swap_cards(void)
{
    MUST(write(sock, &own, sizeof own) == sizeof own && read(sock, &peer, sizeof peer) == sizeof peer);
    attr = (struct ibv_qp_attr){
        .port_num = 1, .qp_access_flags = ALL_RIGHTS, .qkey = QKEY, .path_mtu = IBV_MTU_1024,
        .dest_qp_num = peer.qpn, .rq_psn = peer.psn, .sq_psn = own.psn, .max_rd_atomic = 4, .max_dest_rd_atomic = 4,
        .min_rnr_timer = 12, .timeout = 14, .retry_cnt = 7, .rnr_retry = 7,
        .ah_attr = { .dlid = peer.lid, .port_num = 1, .is_global = port.link_layer == IBV_LINK_LAYER_ETHERNET,
                     .grh = { .dgid = peer.gid, .hop_limit = 1 } },
    };
    if (init.qp_type == IBV_QPT_RC)
        rtr_mask = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    sge = (struct ibv_sge){ (uintptr_t)buf, 64, mr->lkey };
    wr = (struct ibv_send_wr){ .wr_id = 1, .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND,
                               .send_flags = IBV_SEND_SIGNALED, .wr.rdma = { peer.addr, peer.rkey } };
}

static void connect_qp(void)
{
    int is_rc = init.qp_type == IBV_QPT_RC;
    int init_mask = IBV_QP_PKEY_INDEX | IBV_QP_PORT | (is_rc ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY);
    int rts_mask = IBV_QP_SQ_PSN | (is_rc ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC : 0);
    attr.qp_state = IBV_QPS_INIT;
    MUST(ibv_modify_qp(qp, &attr, IBV_QP_STATE | init_mask) == 0);
    attr.qp_state = IBV_QPS_RTR;
    MUST(ibv_modify_qp(qp, &attr, IBV_QP_STATE | rtr_mask) == 0);
    attr.qp_state = IBV_QPS_RTS;
    MUST(ibv_modify_qp(qp, &attr, IBV_QP_STATE | rts_mask) == 0);
    if (!is_rc) {
        MUST(wr.wr.ud.ah = ibv_create_ah(pd, &attr.ah_attr));
        wr.wr.ud.remote_qpn = peer.qpn;
        wr.wr.ud.remote_qkey = QKEY;
    }
}

static void prepare(int argc, char **argv)
{
    open_device(argc, argv);
    make_qp();
    swap_cards();
}

static void post_send(void)
{
    struct ibv_send_wr *bad;
    MUST(ibv_post_send(qp, &wr, &bad) == 0);
}

static void post_recv(uint32_t length)
{
    struct ibv_sge room = { (uintptr_t)buf, length, mr->lkey };
    struct ibv_recv_wr recv = { .wr_id = 2, .sg_list = &room, .num_sge = 1 }, *bad;
    MUST(ibv_post_recv(qp, &recv, &bad) == 0);
}

static int next_status(void)
{
    while (ibv_poll_cq(cq, 1, &wc) == 0) {}
    return wc.status;
}

/* The client does its request, for which the server has a receive of `room` bytes. Gives the client's status. */
static int converse(uint32_t room)
{
    if (is_server)
        post_recv(room);
    meet();
    if (!is_server) {
        post_send();
        next_status();
    }
    meet();
    return wc.status;
}
