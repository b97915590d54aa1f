/* The client: connects with rdma_cm, and sends one message. */
#include "hosts.h"

int run_client(struct rdma_cm_id *id)
{
    if (rdma_resolve_addr(id, NULL, server_address(), 2000))
        return no_route("nobody answers the ARP request");
    if (rdma_resolve_route(id, 2000))
        return no_route("the SA gives no path");

    /* This is what rdma_create_qp did in February 2007. */
    uint16_t index;
    if (ucma_find_pkey(id->verbs, id->port_num,
                       id->route.addr.addr.ibaddr.pkey, &index))
        return not_found();
    struct ibv_qp *qp = create_qp(IBV_QPT_RC, index);

    connect_qp(id, qp);
    ibv_post_send(qp, &hello, &refused);
    return judge_send(await_completion());
}
