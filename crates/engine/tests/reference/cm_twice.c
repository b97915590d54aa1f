/* Connecting, accepting and rejecting twice, and calls on the wrong kind of id. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("connect twice", CONNECTING);
    TRY(rdma_connect(cid, &usual));
    server = equip("server", sid = take_event("server", sch));
    see("server", sch, QUIET_MS);
    TRY(rdma_accept(sid, &usual));
    see("client", cch, PATIENCE_MS);
    see("server", sch, PATIENCE_MS);
    TRY(rdma_connect(cid, &usual));
    show_state(&client);
    begin("accept again before the client has answered", ACCEPTED);
    TRY(rdma_accept(sid, &usual));
    show_state(&server);
    see("client", cch, PATIENCE_MS);
    see("server", sch, 1000);
    begin("accept and reject when established", ESTABLISHED);
    TRY(rdma_accept(sid, &usual));
    TRY(rdma_reject(sid, NULL, 0));
    show_state(&server);
    see("client", cch, QUIET_MS);
    TRY(rdma_disconnect(listener));
    TRY(rdma_reject(listener, NULL, 0));
    begin("after a reject", REQUESTED);
    TRY(rdma_reject(sid, NULL, 0));
    see("client", cch, PATIENCE_MS);
    TRY(rdma_reject(sid, NULL, 0));
    TRY(rdma_accept(sid, &usual));
    TRY(rdma_connect(cid, &usual));
    return 0;
}
