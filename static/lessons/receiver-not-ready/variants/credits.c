#include "jobs.h"

/* The client sends its jobs, one at a time. */
void send_jobs(struct pair *p)
{
    for (int job = 1; job <= JOBS; job++) {
        while (job > allowed)
            ;
        pair_post_send(p, job, &jobs[job], sizeof(int));
        pair_complete(p);
    }
}

/* The server starts with each buffer posted. */
void serve(struct pair *p)
{
    for (int job = 1; job <= JOBS; job++) {
        int i = pair_complete(p).wr_id;

        work_on(&buffers[i]);
        pair_post_recv(p, i, &buffers[i], sizeof(int));
        allow(p, BUFFERS + job);
    }
}
