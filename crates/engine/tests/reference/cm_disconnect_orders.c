/* Disconnecting from the server first, twice, and from both sides at once. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the server first", ESTABLISHED);
    TRY(rdma_disconnect(sid));
    see("client", cch, PATIENCE_MS);
    see("server", sch, QUIET_MS);
    show_state(&client);
    show_state(&server);
    TRY(rdma_disconnect(cid));
    see("server", sch, PATIENCE_MS);
    show_state(&client);
    begin("twice", ESTABLISHED);
    TRY(rdma_disconnect(cid));
    TRY(rdma_disconnect(cid));
    see("server", sch, PATIENCE_MS);
    TRY(rdma_disconnect(sid));
    TRY(rdma_disconnect(sid));
    see("client", cch, PATIENCE_MS);
    TRY(rdma_disconnect(cid));
    TRY(rdma_connect(cid, &usual));
    begin("both, before either reads an event", ESTABLISHED);
    TRY(rdma_disconnect(cid));
    TRY(rdma_disconnect(sid));
    see("client", cch, PATIENCE_MS);
    see("server", sch, PATIENCE_MS);
    show_state(&client);
    show_state(&server);
    begin("the server answers by destroying its id", ESTABLISHED);
    TRY(rdma_disconnect(cid));
    see("server", sch, PATIENCE_MS);
    drop(sid);
    see("client", cch, PATIENCE_MS);
    return 0;
}
