/* The server's work, and a WRITE that it can use. */
#include "jobs.h"
#include <poll.h>

int jobs_done;
bool is_overwritten;

void work_on(const int *buffer)
{
    if (work_ms)
        poll(NULL, 0, work_ms); /* stands for a wait on a disk */

    int job = *buffer;
    is_overwritten = job > jobs_done + 1;
    lab_require(job == jobs_done + 1,
        "the server should work on job %d, but its buffer holds %d",
        jobs_done + 1, job);
    jobs_done++;
}

/* Unsignaled, since a run has too few to fill the send queue. */
void allow(struct pair *p, int total)
{
    struct ibv_sge sge = {(uintptr_t)&total, sizeof total};
    struct ibv_send_wr wr = {
        .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_INLINE,
        .sg_list = &sge, .num_sge = 1,
        .wr.rdma = {p->peer.addr, p->peer.rkey}}, *bad;

    int error = ibv_post_send(p->qp, &wr, &bad);
    if (error)
        lab_fail("`allow` cannot post: %s", strerror(error));
}

/* Until its completion is taken, a SEND holds its slot in the queue. */
void tell_finished(struct pair *p, char *token)
{
    if (lab_completion_is_due())
        lab_fail("`send_jobs` returns, and has not taken the "
            "completion of a SEND");
    pair_tell(p, token, 1);
}
