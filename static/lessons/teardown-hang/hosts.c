/* Connecting, the traffic, and what the harness demands at the end. */
#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include "connection.h"

static struct rdma_event_channel *events;
static struct rdma_cm_id *id;
static struct connection own;
static char buffer[2][8]; /* in, out */
static bool cq_is_gone, id_is_gone;

static struct rdma_cm_event *take(enum rdma_cm_event_type type)
{
    struct rdma_cm_event *event;

    rdma_get_cm_event(events, &event);
    lab_require(event->event == type, "%s comes in place of %s",
        rdma_event_str(event->event), rdma_event_str(type));
    return event;
}

static void expect(enum rdma_cm_event_type type)
{
    rdma_ack_cm_event(take(type));
}

static void post_receive(void)
{
    rdma_post_recv(id, NULL, buffer[0], sizeof buffer[0], own.mr);
}

/* Unsignaled, so that only receives complete. */
static void post_send(void)
{
    rdma_post_send(id, NULL, buffer[1], sizeof buffer[1], own.mr, 0);
}

static void make_queues(void)
{
    own.channel = ibv_create_comp_channel(id->verbs);
    own.cq = ibv_create_cq(id->verbs, 16, NULL, own.channel, 0);
    struct ibv_qp_init_attr init = {
        .qp_type = IBV_QPT_RC, .send_cq = own.cq, .recv_cq = own.cq,
        .cap = {MOST_REQUESTS, 1, 1, 1}};
    rdma_create_qp(id, NULL, &init);
    own.mr = rdma_reg_msgs(id, buffer, sizeof buffer);
    id->context = &own;
    post_receive();
}

struct connection *set_up(void)
{
    struct sockaddr_in server = {
        .sin_family = AF_INET, .sin_port = htons(7471)};

    inet_pton(AF_INET, "192.0.2.1", &server.sin_addr);
    events = rdma_create_event_channel();
    rdma_create_id(events, &id, NULL, RDMA_PS_TCP);
    if (lab_host() == 0) {
        struct rdma_cm_id *listener = id;

        rdma_bind_addr(listener, (struct sockaddr *)&server);
        rdma_listen(listener, 1);
        struct rdma_cm_event *event =
            take(RDMA_CM_EVENT_CONNECT_REQUEST);
        id = event->id;
        rdma_ack_cm_event(event);
        (rdma_destroy_id)(listener);
        make_queues();
        ibv_req_notify_cq(own.cq, 0);
        rdma_accept(id, NULL);
    } else {
        rdma_resolve_addr(id, NULL, (struct sockaddr *)&server, 1000);
        expect(RDMA_CM_EVENT_ADDR_RESOLVED);
        rdma_resolve_route(id, 1000);
        expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
        make_queues();
        rdma_connect(id, NULL);
    }
    expect(RDMA_CM_EVENT_ESTABLISHED);
    return &own;
}

void ask(void)
{
    struct ibv_wc wc;

    post_send();
    while (ibv_poll_cq(own.cq, 1, &wc) == 0)
        ;
    post_receive();
}

void answer(struct connection *c)
{
    struct ibv_wc wc;

    lab_require(ibv_poll_cq(c->cq, 1, &wc) == 1,
        "`wait_for_request` returns, but no request has come");
    post_receive();
    post_send();
}

void hang_up(void)
{
    rdma_disconnect(id);
    expect(RDMA_CM_EVENT_DISCONNECTED);
    rdma_destroy_qp(id);
    (ibv_destroy_cq)(own.cq);
    ibv_destroy_comp_channel(own.channel);
    ibv_dereg_mr(own.mr);
    (rdma_destroy_id)(id);
    rdma_destroy_event_channel(events);
}

struct rdma_cm_event *next_cm_event(void)
{
    struct rdma_cm_event *event = take(RDMA_CM_EVENT_DISCONNECTED);

    puts("the client has left");
    return event;
}

int log_destroy(const char *what, int result)
{
    if (result) {
        printf("the %s is not destroyed: %s\n", what,
               strerror(result > 0 ? result : errno));
        return result;
    }
    printf("the %s is destroyed\n", what);
    *(what[0] == 'C' ? &cq_is_gone : &id_is_gone) = true;
    return 0;
}

void shut_down(void)
{
    lab_require(cq_is_gone && id_is_gone,
        "`on_disconnected` returns, and the %s still exists: "
        "the server leaks one for each client",
        cq_is_gone ? "id" : "CQ");
    rdma_destroy_event_channel(events);
    puts("the connection is closed");
    lab_done();
}
