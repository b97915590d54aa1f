#include "server.h"

static const struct hello ours = {.version = 2};

/* `id` is new for each client. It is not the listener. */
static void on_request(struct rdma_cm_id *id, struct hello theirs)
{
    if (theirs.version != ours.version) {
        rdma_reject(id, &ours, sizeof ours);
        rdma_destroy_id(id);
        return;
    }
    rdma_create_qp(id, pd, &qp_attr);
    rdma_post_recv(id, NULL, buffer, sizeof buffer, mr);
    rdma_accept(id, &(struct rdma_conn_param){
        .private_data = &ours,
        .private_data_len = sizeof ours});
}

static void on_disconnected(struct rdma_cm_id *id)
{
    puts("the client has left");
    rdma_disconnect(id);
    rdma_destroy_qp(id);
    rdma_destroy_id(id);
}

/* Waits for one event, and deals with it. */
enum rdma_cm_event_type serve_event(struct rdma_event_channel *ch)
{
    struct rdma_cm_event *event;
    struct hello theirs = {0};

    rdma_get_cm_event(ch, &event);
    enum rdma_cm_event_type type = event->event;
    struct rdma_cm_id *id = event->id;
    if (type == RDMA_CM_EVENT_CONNECT_REQUEST) {
        printf("private_data_len is %d\n",
               event->param.conn.private_data_len);
        memcpy(&theirs, event->param.conn.private_data,
               sizeof theirs);
    }

    if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
        on_request(id, theirs);
    if (type == RDMA_CM_EVENT_DISCONNECTED)
        on_disconnected(id);
    rdma_ack_cm_event(event);
    return type;
}
