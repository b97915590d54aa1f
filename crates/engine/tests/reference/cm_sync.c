/* Synchronous ids (no channel): errno and id->event after success, refusal, rejection and disconnect. */
#include "rig_stages.h"
#include <pthread.h>

#define SERVICE 7940

static struct rdma_event_channel *sch;

static void last(struct rdma_cm_id *id)
{
    if (id->event)
        printf("  id->event: %s, status %d, %d bytes of private data\n", rdma_event_str(id->event->event),
               id->event->status, id->event->param.conn.private_data_len);
    else
        puts("  id->event: NULL");
}

static struct rdma_cm_id *ready(void)
{
    struct sockaddr_in to = address(ip, SERVICE);
    struct rdma_cm_id *id = new_id(NULL);
    MUST(rdma_resolve_addr(id, NULL, (struct sockaddr *)&to, 2000) == 0);
    last(id);
    MUST(rdma_resolve_route(id, 2000) == 0);
    last(id);
    equip("client", id);
    return id;
}

static void *serve(void *unused)
{
    MUST(rdma_reject(skip(sch, RDMA_CM_EVENT_CONNECT_REQUEST), "no", 3) == 0);
    struct rdma_cm_id *id = skip(sch, RDMA_CM_EVENT_CONNECT_REQUEST);
    equip("server", id);
    MUST(rdma_accept(id, NULL) == 0);
    skip(sch, RDMA_CM_EVENT_ESTABLISHED);
    skip(sch, RDMA_CM_EVENT_DISCONNECTED);
    MUST(rdma_disconnect(id) == 0);
    return NULL;
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    pthread_t thread;
    puts("-- no listener");
    struct rdma_cm_id *id = ready(), *request_id;
    printf("has a channel: %d\n", id->channel != NULL);
    TRY(rdma_connect(id, NULL));
    last(id);
    puts("-- rejected");
    struct rdma_cm_id *async_listener = listen_on(sch = rdma_create_event_channel(), ip, SERVICE);
    TRY(rdma_get_request(async_listener, &request_id));
    MUST(pthread_create(&thread, NULL, serve, NULL) == 0);
    id = ready();
    TRY(rdma_connect(id, NULL));
    last(id);
    puts("-- accepted");
    id = ready();
    TRY(rdma_connect(id, NULL));
    last(id);
    TRY(rdma_disconnect(id));
    last(id);
    pthread_join(thread, NULL);
    return 0;
}
