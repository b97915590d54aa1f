/* What the client sees when the server's id or the listener is destroyed. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the listener, with the request unread", CONNECTING);
    arrived(sch);
    drop(listener);
    see("client", cch, PATIENCE_MS);
    see("server", sch, QUIET_MS);
    begin("the listener, with the request read", REQUESTED);
    drop(listener);
    TRY(rdma_accept(sid, &usual));
    see("client", cch, PATIENCE_MS);
    see("server", sch, PATIENCE_MS);
    begin("the new id, unanswered", REQUESTED);
    drop(sid);
    see("client", cch, PATIENCE_MS);
    show_state(&client);
    begin("the new id, established", ESTABLISHED);
    drop(sid);
    see("client", cch, PATIENCE_MS);
    show_state(&client);
    begin("only the server's QP, established", ESTABLISHED);
    rdma_destroy_qp(sid);
    see("client", cch, QUIET_MS);
    return 0;
}
