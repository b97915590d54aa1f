/* The verbs objects of both hosts, and what the harness demands. */
#include <poll.h>
#include "server.h"

#define GREETING "hello"

enum { SERVER, CLIENT };
enum { SERVER_VERSION = 2 };

struct rdma_event_channel *channel;
struct ibv_pd *pd;
struct ibv_mr *mr;
struct ibv_qp_init_attr qp_attr = {
    .qp_type = IBV_QPT_RC, .cap = {1, 1, 1, 1}, .sq_sig_all = 1};
char buffer[16];
static struct ibv_cq *cq;
static int ids_destroyed;

int count_id(int result)
{
    ids_destroyed++;
    return result;
}

/* An id knows its device once it has an address. */
void open_verbs(struct rdma_cm_id *id)
{
    pd = ibv_alloc_pd(id->verbs);
    mr = ibv_reg_mr(pd, buffer, sizeof buffer, IBV_ACCESS_LOCAL_WRITE);
    cq = ibv_create_cq(id->verbs, 4, NULL, NULL, 0);
    qp_attr.send_cq = qp_attr.recv_cq = cq;
}

void close_all(struct rdma_cm_id *id)
{
    if (id->qp)
        rdma_destroy_qp(id);
    lab_require(ibv_destroy_cq(cq) == 0,
        "the client has gone, and the server still has a QP for it");
    lab_require(lab_host() != SERVER || ids_destroyed > 0,
        "the client has gone, and the server has not destroyed the id "
        "that came with its request");
    ibv_dereg_mr(mr);
    ibv_dealloc_pd(pd);
    rdma_destroy_id(id);
    rdma_destroy_event_channel(channel);
}

static struct rdma_cm_event *next_event(const char *awaited)
{
    struct rdma_cm_event *event;

    if (poll(&(struct pollfd){channel->fd, POLLIN}, 1, 1000) == 0)
        lab_fail("after a whole second, the client still waits for %s",
                 awaited);
    rdma_get_cm_event(channel, &event);
    return event;
}

void expect(enum rdma_cm_event_type type)
{
    struct rdma_cm_event *event = next_event(
        type == RDMA_CM_EVENT_DISCONNECTED
            ? "the server to answer its DREQ" : "its address or route");

    if (event->event != type)
        lab_fail("the client gets `%s`, not `%s`",
                 rdma_event_str(event->event), rdma_event_str(type));
    rdma_ack_cm_event(event);
}

/* Takes the answer to the client's request. */
bool is_accepted(int version)
{
    struct rdma_cm_event *event = next_event("an answer to its REQ");
    const struct hello *theirs = event->param.conn.private_data;
    bool accepted = event->event == RDMA_CM_EVENT_ESTABLISHED;

    if (!accepted)
        printf("rejected, with status %d\n", event->status);
    if (accepted != (version == SERVER_VERSION))
        lab_fail("a client of version %d gets `%s`, with status %d",
                 version, rdma_event_str(event->event), event->status);
    lab_require(theirs && theirs->version == SERVER_VERSION,
        "the server's answer does not carry its version, so the "
        "client cannot tell which it needs");
    printf("the server speaks version %d\n", theirs->version);
    rdma_ack_cm_event(event);
    return accepted;
}

void say_hello(struct rdma_cm_id *id)
{
    struct ibv_wc wc;

    strcpy(buffer, GREETING);
    rdma_post_send(id, NULL, buffer, sizeof GREETING, mr, 0);
    while (ibv_poll_cq(cq, 1, &wc) == 0)
        ;
    if (wc.status != IBV_WC_SUCCESS)
        lab_fail("the client's SEND fails with \"%s\"",
                 ibv_wc_status_str(wc.status));
}

/* Waits for the client to exit. A real server lives on, so its own
 * exit must not be what answers the client. */
void judge_server(struct pair *line, bool has_message)
{
    char token;

    read(line->line, &token, 1);
    lab_require(!has_message || strcmp(buffer, GREETING) == 0,
        "the server has \"%s\", not \"" GREETING "\"", buffer);
}
