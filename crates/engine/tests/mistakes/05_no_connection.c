/* rdma_cm will not connect. */
#include "cm.h"

static void serve(void)
{
    rdma_bind_addr(id, (struct sockaddr *)&address);
    rdma_listen(id, 1);
    struct rdma_cm_id *client = expect(RDMA_CM_EVENT_CONNECT_REQUEST);
#if REFUSED
    rdma_reject(client, NULL, 0);
#else
    make_qp(client);
    rdma_accept(client, NULL);
#endif
    expect(RDMA_CM_EVENT_ESTABLISHED);
}

int main(int argc, char **argv)
{
    open_id();
    if (argc == 1)
        return serve(), 0;
    const char *server = "192.0.2.1";
#if OTHER_NETWORK
    server = "198.51.100.1";
#elif NO_HOST
    server = "192.0.2.9";
#elif OWN_ADDRESS
    server = "192.0.2.2";
#elif SWAPPED_PORT
    address.sin_port = 7471;
#endif
    inet_pton(AF_INET, server, &address.sin_addr);
    if (rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 500))
        return 1;
    expect(RDMA_CM_EVENT_ADDR_RESOLVED);
    rdma_resolve_route(id, 500);
    expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
    make_qp(id);
    rdma_connect(id, NULL);
    expect(RDMA_CM_EVENT_ESTABLISHED);
}
