/* Chores, and what the harness counts. */
#include "batch.h"

int completions;

struct ibv_send_wr record_write(int n)
{
    static struct ibv_sge sges[MOST_RECORDS];
    int i = n - 1;

    if (n < 1 || n > MOST_RECORDS)
        lab_fail("there is no record %d", n);
    sges[i] = (struct ibv_sge){
        (uintptr_t)&records[i], sizeof(int), end.mr->lkey};
    return (struct ibv_send_wr){
        .wr_id = n, .opcode = IBV_WR_RDMA_WRITE,
        .sg_list = &sges[i], .num_sge = 1,
        .wr.rdma = {end.peer.addr + i * sizeof(int), end.peer.rkey}};
}

int records_in_log(void)
{
    int log[MOST_RECORDS], found = 0;

    memcpy(log, records, sizeof log);
    while (found < MOST_RECORDS && log[found] == found + 1)
        found++;
    return found;
}

int count_poll(int found)
{
    completions += found;
    return found;
}
