/* Binding after a wildcard, and sharing a port with RDMA_OPTION_ID_REUSEADDR. */
#include "rig_stages.h"

#define SERVICE 7880

static int reuse(struct rdma_cm_id *id, int on)
{
    return rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &on, sizeof on);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the port of a listener that is gone, while its connection lives", ESTABLISHED);
    int port = ntohs(rdma_get_src_port(listener));
    drop(listener);
    printf("bind: %s\n", bind_to(new_id(sch), ip, port));
    puts("-- after a wildcard");
    printf("wildcard: %s\n", bind_to(new_id(sch), "0.0.0.0", SERVICE + 10));
    printf("specific: %s\n", bind_to(new_id(sch), ip, SERVICE + 10));
    printf("wildcard again: %s\n", bind_to(new_id(sch), "0.0.0.0", SERVICE + 10));
    puts("-- REUSEADDR");
    struct rdma_cm_id *a = new_id(sch), *b = new_id(sch), *c = new_id(sch);
    MUST(reuse(a, 1) == 0 && reuse(b, 1) == 0 && reuse(c, 1) == 0);
    printf("a: %s\n", bind_to(a, ip, SERVICE));
    printf("b: %s\n", bind_to(b, ip, SERVICE));
    printf("an id without it: %s\n", bind_to(new_id(sch), ip, SERVICE));
    TRY(reuse(b, 0));
    TRY(rdma_listen(a, 1));
    TRY(rdma_destroy_id(b));
    TRY(rdma_listen(a, 1));
    printf("c, now that a listens: %s\n", bind_to(c, ip, SERVICE));
    TRY(reuse(a, 1));
    return 0;
}
