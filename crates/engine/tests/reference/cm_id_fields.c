/* The fields of an id, rdma_get_devices, and rdma_migrate_id with an event waiting. */
#include "rig_stages.h"

#define SERVICE 7920

static void fields(const char *who, struct rdma_cm_id *id)
{
    printf("%s: ps 0x%x, qp_type %d, port_num %d, verbs %d, pd %d, qp %d, send_cq %d, event %d\n", who, id->ps, id->qp_type,
           id->port_num, !!id->verbs, !!id->pd, !!id->qp, !!id->send_cq, !!id->event);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    int n, listed = 0;
    begin("fields", CONNECTING);
    sid = take_event("server", sch);
    struct rdma_cm_id *other = routed(cch, ip, SERVICE);
    fields("new", new_id(cch));
    fields("listener", listener);
    fields("resolved", other);
    fields("request", sid);
    fields("client with its own PD and CQ", cid);
    printf("one context: %d\n", cid->verbs == sid->verbs && cid->verbs == listener->verbs);
    printf("one default PD: %d; id->pd is the QP's: %d\n", other->pd == sid->pd, cid->pd == cid->qp->pd);
    printf("the request is on the listener's channel: %d\n", sid->channel == sch);
    struct ibv_context **list = rdma_get_devices(&n);
    for (int i = 0; i < n; i++)
        listed += list[i] == cid->verbs;
    printf("rdma_get_devices lists that context: %d, and ends in NULL: %d\n", listed, list[n] == NULL);
    rdma_free_devices(list);
    puts("-- migrate");
    struct rdma_event_channel *third = rdma_create_event_channel();
    server = equip("server", sid);
    MUST(rdma_accept(sid, &usual) == 0);
    take_event("client", cch);
    arrived(sch);
    TRY(rdma_migrate_id(sid, third));
    printf("id->channel changed: %d\n", sid->channel == third);
    see("old channel", sch, QUIET_MS);
    see("new channel", third, PATIENCE_MS);
    TRY(rdma_migrate_id(other, NULL));
    printf("has a channel of its own: %d\n", other->channel && other->channel != cch);
    return 0;
}
