/* A client connects by rdma_cm, sends one message and disconnects. */
#include <rdma/rdma_verbs.h>
#include "end.h"

static struct rdma_event_channel *channel;

static struct rdma_cm_id *expect(enum rdma_cm_event_type type)
{
    struct rdma_cm_event *event;

    rdma_get_cm_event(channel, &event);
    lab_require(event->event == type, "%s comes in place of %s", rdma_event_str(event->event), rdma_event_str(type));
    struct rdma_cm_id *id = event->id;
    rdma_ack_cm_event(event);
    return id;
}

int main(void)
{
    struct sockaddr_in server = {.sin_family = AF_INET, .sin_port = htons(7471), .sin_addr = {htonl(0xc0000201)}};
    struct ibv_qp_init_attr init = {.qp_type = IBV_QPT_RC, .cap = {1, 1, 1, 1}, .sq_sig_all = 1};
    struct rdma_cm_id *first, *id;
    struct ibv_mr *mr;
    struct ibv_wc wc;

    channel = rdma_create_event_channel();
    rdma_create_id(channel, &first, NULL, RDMA_PS_TCP);
    if (lab_host() == 0) {
        rdma_bind_addr(first, (struct sockaddr *)&server);
        rdma_listen(first, 1);
        lab_begin();
        id = expect(RDMA_CM_EVENT_CONNECT_REQUEST);
        rdma_create_qp(id, NULL, &init);
        mr = rdma_reg_msgs(id, words, 8);
        rdma_post_recv(id, NULL, words, 8, mr);
        rdma_accept(id, NULL);
        expect(RDMA_CM_EVENT_ESTABLISHED);
        rdma_get_recv_comp(id, &wc);
        expect(RDMA_CM_EVENT_DISCONNECTED);
        rdma_disconnect(id);
        expect(RDMA_CM_EVENT_TIMEWAIT_EXIT);
        return 0;
    }
    lab_begin();
    rdma_resolve_addr(first, NULL, (struct sockaddr *)&server, 1000);
    id = expect(RDMA_CM_EVENT_ADDR_RESOLVED);
    rdma_resolve_route(id, 1000);
    expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
    rdma_create_qp(id, NULL, &init);
    mr = rdma_reg_msgs(id, words, 8);
    rdma_connect(id, NULL);
    expect(RDMA_CM_EVENT_ESTABLISHED);
    rdma_post_send(id, NULL, words, 8, mr, 0);
    rdma_get_send_comp(id, &wc);
    rdma_disconnect(id);
    expect(RDMA_CM_EVENT_DISCONNECTED);
    rdma_destroy_qp(id);
    rdma_dereg_mr(mr);
    rdma_destroy_id(id);
    rdma_destroy_event_channel(channel);
    lab_done();
}
