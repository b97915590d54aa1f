#include <lab/pair.h>

enum { JOBS = 4, BUFFERS = 2 };

extern int *const jobs;    /* the client's, from jobs[1] */
extern int *const buffers; /* the server's */

void send_jobs(struct pair *p);
void serve(struct pair *p);

/* Does the job in a buffer, which takes a while. */
void work_on(const int *buffer);

/* On the server: writes `total` into the client's `allowed`. */
void allow(struct pair *p, int total);

/* On the client: the server's latest total, and at first BUFFERS. */
#define allowed (memory.total)

/* The rest is the harness's. */
extern struct memory {
    volatile int total;
    int numbers[1 + JOBS];
} memory;
extern int jobs_done;
extern int work_ms; /* for each job, or -1 for ever */
void tell_finished(struct pair *p, char *token);
