/* The client, and the server's start. Each scenario defines the PORT
 * that the client dials, its VERSION, and whether it SAYS_GOODBYE. */
#include "server.h"

enum { SERVER, CLIENT };

static struct sockaddr_in address = {.sin_family = AF_INET};
static struct sockaddr *server = (struct sockaddr *)&address;
static struct pair line; /* only tells when the client has exited */

static void run_client(struct rdma_cm_id *id)
{
    struct hello ours = {.version = VERSION};

    rdma_resolve_addr(id, NULL, server, 2000);
    expect(RDMA_CM_EVENT_ADDR_RESOLVED);
    rdma_resolve_route(id, 2000);
    expect(RDMA_CM_EVENT_ROUTE_RESOLVED);

    open_verbs(id);
    rdma_create_qp(id, pd, &qp_attr);
    rdma_connect(id, &(struct rdma_conn_param){.retry_count = 7,
        .private_data = &ours, .private_data_len = sizeof ours});
    if (is_accepted(VERSION))
        say_hello(id);
#if SAYS_GOODBYE
    rdma_disconnect(id);
    expect(RDMA_CM_EVENT_DISCONNECTED);
#elif VERSION == 2
    lab_done();
#endif
    close_all(id);
}

static void run_server(struct rdma_cm_id *listener)
{
#if VERSION == 1
    serve_event(channel);
#elif SAYS_GOODBYE
    while (serve_event(channel) != RDMA_CM_EVENT_DISCONNECTED)
        ;
#else
    for (;;)
        serve_event(channel);
#endif
    judge_server(&line, VERSION == 2);
    close_all(listener);
    lab_done();
}

int main(void)
{
    struct rdma_cm_id *id;

    pair_dial(&line, !lab_host());
    inet_pton(AF_INET, "192.0.2.1", &address.sin_addr);
    channel = rdma_create_event_channel();
    rdma_create_id(channel, &id, NULL, RDMA_PS_TCP);
    if (lab_host() == SERVER) {
        address.sin_port = htons(7471);
        rdma_bind_addr(id, server);
        open_verbs(id);
        rdma_listen(id, 1);
        lab_begin();
        run_server(id);
    } else {
        address.sin_port = htons(PORT);
        lab_begin();
        run_client(id);
    }
    return 0;
}
