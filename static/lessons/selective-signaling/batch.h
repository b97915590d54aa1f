#include <lab/pair.h>

enum { DEPTH = 4 }; /* of the send queue */
enum { MOST_RECORDS = 9 };

void write_batch(struct ibv_qp *qp, struct ibv_cq *cq, int count);
int next_completion(struct ibv_cq *cq);

/* The WRITE of record n, counted from 1. It has no flags. */
struct ibv_send_wr record_write(int n);

/* The rest is the harness's. */
extern struct pair end;
extern int records[MOST_RECORDS], completions;

int records_in_log(void);
int count_poll(int found);
#define ibv_poll_cq(...) count_poll(ibv_poll_cq(__VA_ARGS__))
