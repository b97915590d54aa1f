/* What the programs that use rdma_cm share. */
#include <arpa/inet.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>

static struct rdma_event_channel *channel;
static struct rdma_cm_id *id;
static struct sockaddr_in address = { .sin_family = AF_INET };

static void open_id(void)
{
    channel = rdma_create_event_channel();
    rdma_create_id(channel, &id, NULL, RDMA_PS_TCP);
    address.sin_port = htons(7471);
}

/* Gives the id of the next event, which must be of this type. */
static struct rdma_cm_id *expect(enum rdma_cm_event_type type)
{
    struct rdma_cm_event *event;
    if (rdma_get_cm_event(channel, &event) || event->event != type)
        exit(1);
    struct rdma_cm_id *subject = event->id;
    rdma_ack_cm_event(event);
    return subject;
}

static void make_qp(struct rdma_cm_id *owner)
{
    struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
    rdma_create_qp(owner, NULL, &init);
}
