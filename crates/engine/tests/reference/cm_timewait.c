/* TIMEWAIT_EXIT follows DISCONNECTED once the disconnect is answered; a reject brings none. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("disconnect", ESTABLISHED);
    TRY(rdma_disconnect(cid));
    see("server", sch, PATIENCE_MS);
    see("server", sch, 2500);
    see("client", cch, 0);
    TRY(rdma_disconnect(sid));
    see("client", cch, PATIENCE_MS);
    see("client", cch, 20000);
    see("server", sch, 20000);
    TRY(rdma_disconnect(cid));
    TRY(rdma_disconnect(sid));
    begin("reject", REQUESTED);
    TRY(rdma_reject(sid, NULL, 0));
    see("client", cch, PATIENCE_MS);
    see("client", cch, 2500);
    see("server", sch, 0);
    return 0;
}
