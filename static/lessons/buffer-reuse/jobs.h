#include <infiniband/verbs.h>

/* The harness counts the SENDs that are posted and not yet polled. */
int count_post(int error, const struct ibv_send_wr *wr);
int count_poll(int found, const struct ibv_wc *wc);
#define ibv_post_send(qp, wr, bad) \
    count_post(ibv_post_send(qp, wr, bad), wr)
#define ibv_poll_cq(cq, most, wc) \
    count_poll(ibv_poll_cq(cq, most, wc), wc)

#include <lab/pair.h>

enum {
    JOBS = 3,
    SLOTS = 2,       /* the send queue is as deep */
    SLOT_SIZE = 48,
    MAX_INLINE = 28, /* the QP's cap.max_inline_data */
};

extern char outbox[SLOTS][SLOT_SIZE]; /* the client's region */
extern char inbox[JOBS][SLOT_SIZE]; /* the server's */
extern bool has_address;

/* Writes the text of job n, from 1, and gives its length. */
int write_job(char *place, int n);

/* The outbox is the caller's again once this has returned. */
void send_jobs(struct pair *p);
void post(struct pair *p, int n, char *text, int length);
void take_completion(struct pair *p);

void judge_client(void);
void judge_job(int n, uint32_t length);
