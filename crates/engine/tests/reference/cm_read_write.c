/* rdma_post_read and rdma_post_write against rdma_reg_read, rdma_reg_write and rdma_reg_msgs. */
#include "rig_cm.h"
#include <rdma/rdma_verbs.h>

static const char *ip;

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

static void see(const char *who, struct rdma_event_channel *ch, int ms)
{
    struct rdma_cm_event *ev = next_event(who, ch, ms);
    if (ev)
        rdma_ack_cm_event(ev);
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
    static int port = 8000;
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

static void attempt(const char *title, int write, struct ibv_mr *(*reg)(struct rdma_cm_id *, void *, size_t))
{
    char here[16] = "from the client", there[16] = "from the server";
    begin(title, ESTABLISHED);
    struct ibv_mr *local = rdma_reg_msgs(cid, here, 16), *remote = reg(sid, there, 16);
    MUST(local && remote);
    MUST((write ? rdma_post_write : rdma_post_read)(cid, (void *)1, here, 16, local, IBV_SEND_SIGNALED, (uintptr_t)there,
                                                    remote->rkey) == 0);
    show(&client);
    printf("client has \"%s\", server has \"%s\"\n", here, there);
    see("client", cch, QUIET_MS);
    see("server", sch, 0);
    MUST(rdma_dereg_mr(local) == 0 && rdma_dereg_mr(remote) == 0);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    attempt("read, rdma_reg_read", 0, rdma_reg_read);
    attempt("write, rdma_reg_write", 1, rdma_reg_write);
    attempt("read, rdma_reg_write", 0, rdma_reg_write);
    attempt("write, rdma_reg_read", 1, rdma_reg_read);
    attempt("write, rdma_reg_msgs", 1, rdma_reg_msgs);
    return 0;
}
