/* A SEND lands in a buffer that the receiver has posted. */
#include "setup.h"

static void server(struct end *e)
{
	struct ibv_sge room = slice(e, 0, 32);
	struct ibv_recv_wr *bad, wr = {
		.wr_id = 1, .sg_list = &room, .num_sge = 1 };

	check(!ibv_post_recv(e->qp, &wr, &bad), "ibv_post_recv");
	struct ibv_wc wc = wait_for_completion(e);
	printf("received %u bytes: %s\n", wc.byte_len, e->buf);
	linger();
}

static void client(struct end *e)
{
	strcpy(e->buf, "Hello, RDMA");
	struct ibv_sge data = slice(e, 0, strlen(e->buf) + 1);
	struct ibv_send_wr *bad, wr = {
		.wr_id = 2, .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };

	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
	wait_for_completion(e);
	puts("the message was acknowledged");
}

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);
	if (e.is_client)
		client(&e);
	else
		server(&e);
	return 0;
}
