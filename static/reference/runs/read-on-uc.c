/* A UC QP is asked to READ, which only RC can do. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);

	/* Swap the RC QP for a UC one, and tell the peer its number. */
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_UC, .send_cq = e.cq, .recv_cq = e.cq,
		.cap = { .max_send_wr = 1, .max_send_sge = 1 } };
	check(!ibv_destroy_qp(e.qp), "ibv_destroy_qp");
	e.qp = ibv_create_qp(e.mr->pd, &init);
	check(e.qp != NULL, "ibv_create_qp");
	find_peer(&e);
	move_qp(&e, IBV_QPS_INIT, INIT_MASK);
	move_qp(&e, IBV_QPS_RTR,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN);
	move_qp(&e, IBV_QPS_RTS, IBV_QP_SQ_PSN);

	struct remote peer = { (uintptr_t)e.buf, e.mr->rkey };
	if (e.is_client) {
		check(read(e.socket, &peer, sizeof peer) == sizeof peer, "read");
		post_request(&e, 1, IBV_WR_RDMA_READ, slice(&e, 0, 64), peer);
		show_completion(&e);
	} else {
		check(write(e.socket, &peer, sizeof peer) == sizeof peer, "write");
	}
	linger();
	return 0;
}
