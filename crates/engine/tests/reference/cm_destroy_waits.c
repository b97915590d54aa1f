/* rdma_destroy_id waits until the id's events are acknowledged; a request counts against the listener. */
#include "rig_stages.h"
#include <pthread.h>
#include <stdatomic.h>

static atomic_int done;

static void *destroy(void *id)
{
    MUST(rdma_destroy_id(id) == 0);
    done = 1;
    return NULL;
}

static void hold(struct rdma_cm_id *id, struct rdma_cm_event *ev)
{
    pthread_t thread;
    done = 0;
    MUST(pthread_create(&thread, NULL, destroy, id) == 0);
    usleep(400000);
    printf("destroyed before the ack: %d\n", done);
    rdma_ack_cm_event(ev);
    pthread_join(thread, NULL);
    printf("destroyed after the ack: %d\n", done);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    struct rdma_cm_event *ev;
    begin("an id with an unacknowledged event", ACCEPTED);
    MUST(ev = next_event("client", cch, PATIENCE_MS));
    rdma_destroy_qp(cid);
    hold(cid, ev);
    begin("the listener, with an unacknowledged request", CONNECTING);
    MUST(ev = next_event("server", sch, PATIENCE_MS));
    hold(listener, ev);
    begin("the new id, with its request unacknowledged", CONNECTING);
    MUST(ev = next_event("server", sch, PATIENCE_MS));
    TRY(rdma_destroy_id(ev->id));
    rdma_ack_cm_event(ev);
    return 0;
}
