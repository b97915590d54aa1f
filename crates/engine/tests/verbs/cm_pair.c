/* One message over rdma_cm. With no argument it is the server, and otherwise a client of the host that is named. */
#include "rig_cm.h"
#include <rdma/rdma_verbs.h>

#ifndef SERVER_DELAY
#define SERVER_DELAY 0
#endif

static struct rdma_event_channel *channel;

static struct rdma_cm_id *await(enum rdma_cm_event_type wanted)
{
    struct rdma_cm_event *event;
    MUST(rdma_get_cm_event(channel, &event) == 0);
    if (event->event != wanted) {
        printf("%s, status %d\n", rdma_event_str(event->event), event->status);
        exit(1);
    }
    struct rdma_cm_id *id = event->id;
    rdma_ack_cm_event(event);
    return id;
}

static void serve(void)
{
    listen_on(channel, "0.0.0.0", 7471);
    struct rdma_cm_id *id = await(RDMA_CM_EVENT_CONNECT_REQUEST);
    struct end e = equip("server", id);
    sleep(SERVER_DELAY);
    MUST(recv_at(&e, 1, 0, 64) == 0 && rdma_accept(id, NULL) == 0);
    await(RDMA_CM_EVENT_ESTABLISHED);
    await(RDMA_CM_EVENT_DISCONNECTED);
    printf("server got \"%s\"\n", e.buf);
    MUST(rdma_disconnect(id) == 0);
    await(RDMA_CM_EVENT_TIMEWAIT_EXIT);
}

static void call(const char *host)
{
    struct rdma_conn_param offer = {"hello", 6, 1, 1, .retry_count = 7, .rnr_retry_count = 7};
    struct rdma_addrinfo *server;
    struct rdma_cm_id *id = new_id(channel);
    struct ibv_wc wc;

    MUST(rdma_getaddrinfo(host, "7471", NULL, &server) == 0);
    MUST(rdma_resolve_addr(id, NULL, server->ai_dst_addr, 500) == 0);
    await(RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id, 500) == 0);
    await(RDMA_CM_EVENT_ROUTE_RESOLVED);
    struct end e = equip("client", id);
    MUST(rdma_connect(id, &offer) == 0);
    await(RDMA_CM_EVENT_ESTABLISHED);
    MUST(send_at(&e, 2, 0, sprintf(e.buf, "a message sent over rdma_cm")) == 0);
    while (!ibv_poll_cq(e.cq, 1, &wc))
        usleep(100000);
    /* Long enough for a lost RTU to be asked for again, even after an MRA. */
    sleep(600);
    MUST(wc.status == IBV_WC_SUCCESS && rdma_disconnect(id) == 0);
    struct rdma_cm_event *last;
    MUST(rdma_get_cm_event(channel, &last) == 0 && last->event == RDMA_CM_EVENT_DISCONNECTED);
}

int main(int argc, char **argv)
{
    channel = rdma_create_event_channel();
    if (argc > 1)
        call(argv[1]);
    else
        serve();
    return 0;
}
