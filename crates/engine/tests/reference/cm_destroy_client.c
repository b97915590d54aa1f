/* What the server sees when the client's id is destroyed without a disconnect. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the request is unread", CONNECTING);
    arrived(sch);
    drop(cid);
    sid = take_event("server", sch);
    see("server", sch, 1000);
    begin("the request is read but unanswered", REQUESTED);
    drop(cid);
    see("server", sch, 1000);
    show_state(&server);
    TRY(rdma_accept(sid, &usual));
    begin("accepted, and the reply is unread", ACCEPTED);
    arrived(cch);
    drop(cid);
    see("server", sch, 1000);
    show_state(&server);
    see("client", cch, QUIET_MS);
    begin("established", ESTABLISHED);
    drop(cid);
    see("server", sch, PATIENCE_MS);
    show_state(&server);
    TRY(rdma_disconnect(sid));
    show_state(&server);
    return 0;
}
