/* Posts requests, and prints how they end. Step goes over this file. */
#ifndef REQUESTS_H
#define REQUESTS_H

#include "setup.h"

static inline void post_receive(struct end *e, int id, struct ibv_sge room)
{
	struct ibv_recv_wr *bad, wr = {
		.wr_id = id, .sg_list = &room, .num_sge = 1 };

	check(!ibv_post_recv(e->qp, &wr, &bad), "ibv_post_recv");
}

/* A SEND makes no use of `peer`. */
static inline void post_request(struct end *e, int id,
	enum ibv_wr_opcode opcode, struct ibv_sge data, struct remote peer)
{
	struct ibv_send_wr *bad, wr = {
		.wr_id = id, .sg_list = &data, .num_sge = 1,
		.opcode = opcode, .send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { peer.addr, peer.rkey } };

	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
}

static inline void post_send(struct end *e, int id, struct ibv_sge data)
{
	post_request(e, id, IBV_WR_SEND, data, (struct remote){ 0 });
}

/* Polls until there is a completion, and prints its status. */
static inline void show_completion(struct end *e)
{
	struct ibv_wc wc;
	int found;

	while ((found = ibv_poll_cq(e->cq, 1, &wc)) == 0)
		;
	check(found > 0, "ibv_poll_cq");
	printf("request %d: status %d (%s)\n", (int)wc.wr_id, wc.status,
		ibv_wc_status_str(wc.status));
}

#endif
