/* Teardown hangs on an rdma_cm id. */
#include "cm.h"

int main(void)
{
    struct rdma_cm_event *forgotten;
    open_id();
    inet_pton(AF_INET, "192.0.2.1", &address.sin_addr);
    rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 500);
    rdma_get_cm_event(channel, &forgotten);
#if !UNACKNOWLEDGED && !ONLY_EXITS
    rdma_ack_cm_event(forgotten);
#endif
    rdma_resolve_route(id, 500);
    expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
#if !ONLY_EXITS
    rdma_destroy_id(id);
#endif
}
