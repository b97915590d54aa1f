#include <lab/pair.h>

/* What a client knows. */
struct counter {
    struct ibv_qp *qp;
    uint64_t addr;   /* of the counter, in the server's memory */
    uint32_t rkey;
    uint64_t *local; /* 8 registered bytes of the client's own */
    uint32_t lkey;
};

/* Posts a request, signaled, and waits until it has succeeded. */
void post_and_wait(struct counter *c, struct ibv_send_wr *wr);

uint64_t take_ticket(struct counter *c);

/* For main.c. */
enum { FIRST_TICKET = 7 };
extern uint64_t word; /* the server's counter, or a client's `local` */
struct counter set_up(void);
void report(uint64_t ticket);
void judge(void);
