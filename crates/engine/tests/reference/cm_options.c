/* rdma_set_option: TOS, ACK_TIMEOUT and bad arguments. */
#define _GNU_SOURCE
#include "rig_cm.h"

#define TRY(call) printf("%s: %s\n", #call, ename(call))
static const char *ip;

static const char *ename(int rc)
{
    return rc == -1 ? strerrorname_np(errno) : rc ? "not -1" : "ok";
}

/* Takes an event that is only part of the set-up. */
static struct rdma_cm_id *skip(struct rdma_event_channel *ch, enum rdma_cm_event_type type)
{
    struct pollfd p = {.fd = ch->fd, .events = POLLIN};
    struct rdma_cm_event *ev;
    MUST(poll(&p, 1, PATIENCE_MS) == 1 && rdma_get_cm_event(ch, &ev) == 0 && ev->event == type);
    struct rdma_cm_id *id = ev->id;
    rdma_ack_cm_event(ev);
    return id;
}

static struct rdma_cm_id *routed(struct rdma_event_channel *ch, const char *to, int port)
{
    struct sockaddr_in sin = address(to, port);
    struct rdma_cm_id *id = new_id(ch);
    MUST(rdma_resolve_addr(id, NULL, (struct sockaddr *)&sin, 2000) == 0);
    skip(ch, RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id, 2000) == 0);
    skip(ch, RDMA_CM_EVENT_ROUTE_RESOLVED);
    return id;
}

static struct rdma_event_channel *sch, *cch;
static struct rdma_cm_id *listener, *cid, *sid;
static struct end client, server;
static struct rdma_conn_param usual = {.responder_resources = 1, .initiator_depth = 1, .retry_count = 7, .rnr_retry_count = 7};
enum stage { ROUTED, CONNECTING, REQUESTED, ACCEPTED, ESTABLISHED };

/* A fresh listener and client, on new channels, brought as far as `stage`. */
static void begin(const char *title, enum stage stage)
{
    static int port = 7900;
    printf("-- %s\n", title);
    MUST((sch = rdma_create_event_channel()) && (cch = rdma_create_event_channel()));
    listener = listen_on(sch, ip, ++port);
    client = equip("client", cid = routed(cch, ip, port));
    if (stage >= CONNECTING)
        MUST(rdma_connect(cid, &usual) == 0);
    if (stage >= REQUESTED)
        server = equip("server", sid = skip(sch, RDMA_CM_EVENT_CONNECT_REQUEST));
    if (stage >= ACCEPTED)
        MUST(rdma_accept(sid, &usual) == 0);
    if (stage >= ESTABLISHED) {
        skip(cch, RDMA_CM_EVENT_ESTABLISHED);
        skip(sch, RDMA_CM_EVENT_ESTABLISHED);
    }
}

static struct ibv_qp_attr query(struct ibv_qp *qp)
{
    struct ibv_qp_attr a;
    struct ibv_qp_init_attr init;
    MUST(ibv_query_qp(qp, &a, IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT |
                      IBV_QP_MIN_RNR_TIMER | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_AV, &init) == 0);
    return a;
}

static int set(struct rdma_cm_id *id, int option, uint8_t value)
{
    return rdma_set_option(id, RDMA_OPTION_ID, option, &value, 1);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    int wide = 1;
    begin("ACK_TIMEOUT on both sides", ROUTED);
    struct rdma_cm_id *fresh = new_id(cch);
    TRY(set(cid, RDMA_OPTION_ID_ACK_TIMEOUT, 12));
    MUST(rdma_connect(cid, &usual) == 0);
    server = equip("server", sid = take_event("server", sch));
    printf("the server's id: ");
    TRY(set(sid, RDMA_OPTION_ID_ACK_TIMEOUT, 13));
    MUST(rdma_accept(sid, &usual) == 0);
    take_event("client", cch);
    printf("timeout: client %d, server %d\n", query(client.qp).timeout, query(server.qp).timeout);
    TRY(set(cid, RDMA_OPTION_ID_TOS, 32));
    TRY(set(fresh, RDMA_OPTION_ID_TOS, 32));
    TRY(set(fresh, RDMA_OPTION_ID_ACK_TIMEOUT, 32));
    TRY(set(fresh, RDMA_OPTION_ID_REUSEADDR, 1));
    TRY(set(fresh, 99, 1));
    TRY(rdma_set_option(fresh, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &wide, sizeof wide));
    TRY(rdma_set_option(fresh, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &wide, sizeof wide));
    TRY(rdma_set_option(fresh, 99, 0, &wide, sizeof wide));
    return 0;
}
