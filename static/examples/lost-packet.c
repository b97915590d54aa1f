/* After a loss, the sender goes back and repeats from there on. */
#include "setup.h"

#define MTU 1024
#define PACKETS 4

static void server(struct end *e)
{
	struct ibv_sge room = slice(e, 0, PACKETS * MTU);
	struct ibv_recv_wr *bad, wr = {
		.wr_id = 1, .sg_list = &room, .num_sge = 1 };

	check(!ibv_post_recv(e->qp, &wr, &bad), "ibv_post_recv");
	struct ibv_wc wc = wait_for_completion(e);
	printf("received %u bytes, in the order ", wc.byte_len);
	for (int i = 0; i < PACKETS; i++)
		putchar(e->buf[i * MTU]);
	putchar('\n');
	linger();
}

static void client(struct end *e)
{
	struct ibv_sge data = slice(e, 0, PACKETS * MTU);
	struct ibv_send_wr *bad, wr = {
		.wr_id = 2, .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };

	for (int i = 0; i < PACKETS; i++)
		memset(e->buf + i * MTU, 'A' + i, MTU);
	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
	wait_for_completion(e);
	puts("sent, and saw no error");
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
