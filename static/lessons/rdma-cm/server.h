#include <lab/pair.h>
#include <rdma/rdma_verbs.h>

/* What each side puts in its private data. */
struct hello {
    uint8_t version;
};

/* Each host has these. `open_verbs` makes them. */
extern struct ibv_pd *pd;
extern struct ibv_mr *mr;
extern struct ibv_qp_init_attr qp_attr;
extern char buffer[16];

enum rdma_cm_event_type serve_event(struct rdma_event_channel *);

/* The harness's chores. */
extern struct rdma_event_channel *channel;
void open_verbs(struct rdma_cm_id *id);
void close_all(struct rdma_cm_id *id);
void expect(enum rdma_cm_event_type type);
bool is_accepted(int version);
void say_hello(struct rdma_cm_id *id);
void judge_server(struct pair *line, bool has_message);

/* The harness counts the ids that are destroyed, to name a leak. */
int count_id(int result);
#define rdma_destroy_id(id) count_id(rdma_destroy_id(id))
#define rdma_destroy_ep(id) (rdma_destroy_ep(id), count_id(0))
