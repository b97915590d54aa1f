/* What the two mains share. Only rdma_cma.h brings pthread.h, errno.h, string.h and the sockets. */
#include <netdb.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>

#define log(format, args...) printf(format "\n", ##args)
#define MUST(condition) do { if (!(condition)) { log("failed: %s", #condition); exit(1); } } while (0)

struct link {
	struct rdma_cm_id *id;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	char in[32], out[32];
};

static inline uint64_t htonll(uint64_t value) { return htobe64(value); }
struct rdma_cm_event next_event(struct rdma_event_channel *channel, enum rdma_cm_event_type expected);
struct link *link_new(struct rdma_cm_id *id);
void link_receive(struct link *link), link_send(struct link *link);
struct ibv_wc one_completion(struct ibv_comp_channel *channel);
