#include <lab/pair.h>

enum { REQUESTS = 2 };

extern int numbers[REQUESTS + 1]; /* the requests, then the answer */
extern int handled, sum;

/* Deals with one request. False once the server should stop. */
bool handle(const struct ibv_wc *wc);

void serve(struct ibv_comp_channel *channel, struct ibv_cq *cq);

/* The harness counts empty polls, to tell sleeping from spinning. */
int count_poll(int found);
#define ibv_poll_cq(...) count_poll(ibv_poll_cq(__VA_ARGS__))

/* It also counts the events that are not acknowledged yet. */
int count_event(int error);
unsigned count_acks(unsigned count);
#define ibv_get_cq_event(...) count_event(ibv_get_cq_event(__VA_ARGS__))
#define ibv_ack_cq_events(cq, n) ibv_ack_cq_events(cq, count_acks(n))
void close_end(struct pair *p);
