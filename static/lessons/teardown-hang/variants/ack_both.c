#include "connection.h"

enum { BATCH = 4 };

/* Sleeps until the CQ has news, and arms it again. */
void wait_for_request(struct connection *c)
{
    struct ibv_cq *cq;
    void *context;

    ibv_get_cq_event(c->channel, &cq, &context);
    if (++c->wakeups % BATCH == 0)
        ibv_ack_cq_events(cq, BATCH);
    ibv_req_notify_cq(cq, 0);
}

/* The client has left. Destroys what its connection had. */
void on_disconnected(struct rdma_cm_event *event)
{
    struct rdma_cm_id *id = event->id;
    struct connection *c = id->context;

    rdma_ack_cm_event(event);
    rdma_disconnect(id);
    rdma_destroy_qp(id);
    ibv_ack_cq_events(c->cq, c->wakeups % BATCH);
    ibv_destroy_cq(c->cq);
    ibv_destroy_comp_channel(c->channel);
    ibv_dereg_mr(c->mr);
    rdma_destroy_id(id);
}
