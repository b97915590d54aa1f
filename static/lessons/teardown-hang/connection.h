#include <lab/harness.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>

/* What the server keeps for a client. Its id's `context` points here. */
struct connection {
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_mr *mr;
    unsigned wakeups;
};

void wait_for_request(struct connection *c);
void on_disconnected(struct rdma_cm_event *event);

/* For main.c. */
enum { MOST_REQUESTS = 8 };
struct connection *set_up(void);
void ask(void);
void answer(struct connection *c);
void hang_up(void);
struct rdma_cm_event *next_cm_event(void);
void shut_down(void);

/* The harness logs how these two end, and notes what is gone. */
int log_destroy(const char *what, int result);
#define ibv_destroy_cq(cq) log_destroy("CQ", ibv_destroy_cq(cq))
#define rdma_destroy_id(id) log_destroy("id", rdma_destroy_id(id))
