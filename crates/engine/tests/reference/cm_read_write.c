/* rdma_post_read and rdma_post_write against rdma_reg_read, rdma_reg_write and rdma_reg_msgs. */
#include "rig_stages.h"
#include <rdma/rdma_verbs.h>

static void attempt(const char *title, int write, struct ibv_mr *(*reg)(struct rdma_cm_id *, void *, size_t))
{
    char here[16] = "from the client", there[16] = "from the server";
    begin(title, ESTABLISHED);
    struct ibv_mr *local = rdma_reg_msgs(cid, here, 16), *remote = reg(sid, there, 16);
    MUST(local && remote);
    MUST((write ? rdma_post_write : rdma_post_read)(cid, (void *)1, here, 16, local, IBV_SEND_SIGNALED, (uintptr_t)there,
                                                    remote->rkey) == 0);
    show(&client);
    printf("client has \"%s\", server has \"%s\"\n", here, there);
    see("client", cch, QUIET_MS);
    see("server", sch, 0);
    MUST(rdma_dereg_mr(local) == 0 && rdma_dereg_mr(remote) == 0);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    attempt("read, rdma_reg_read", 0, rdma_reg_read);
    attempt("write, rdma_reg_write", 1, rdma_reg_write);
    attempt("read, rdma_reg_write", 0, rdma_reg_write);
    attempt("write, rdma_reg_read", 1, rdma_reg_read);
    attempt("write, rdma_reg_msgs", 1, rdma_reg_msgs);
    return 0;
}
