/* A reply can arrive before the receive that is meant for it. */
#include "setup.h"

static void post_receive(struct end *e)
{
	struct ibv_sge room = slice(e, 64, 32);
	struct ibv_recv_wr *bad, wr = { .sg_list = &room, .num_sge = 1 };

	check(!ibv_post_recv(e->qp, &wr, &bad), "ibv_post_recv");
}

static void post_send(struct end *e, const char *text)
{
	struct ibv_sge data = slice(e, 0, strlen(text) + 1);
	struct ibv_send_wr *bad, wr = { .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };

	strcpy(e->buf, text);
	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
}

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	e.attr.rnr_retry = 0; /* as a zeroed rdma_conn_param has it */
	if (e.is_client) {
		connect_end(&e);
		post_send(&e, "question");
		post_receive(&e);
		wait_for_completion(&e);
	} else {
		move_qp(&e, IBV_QPS_INIT, INIT_MASK);
		post_receive(&e);
		connect_end(&e);
		wait_for_completion(&e);
		post_send(&e, "answer");
	}
	wait_for_completion(&e);
	printf("received: %s\n", e.buf + 64);
	linger();
	return 0;
}
