#include <lab/pair.h>

enum {
    RTR_MASK = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
               IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
               IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
};

int connect_qp(struct ibv_context *context, struct ibv_qp *qp);

/* Sends `own` to the other host, and waits for `peer`. */
void swap_cards(const void *own, void *peer, size_t size);

/* True for a GID such as ::ffff:192.0.2.1. */
bool is_ipv4(union ibv_gid gid);

/* The rest is the harness's. */
extern struct pair end;

void require_routable_gid(void);
void require_largest_packets(void);
