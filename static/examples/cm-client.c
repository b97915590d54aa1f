/* Connects with rdma_cm, sends one message and prints the answer. */
#include "cm.h"

int main(int argc, char **argv)
{
	static struct connection c;

	if (argc < 3) {
		fprintf(stderr, "usage: %s SERVER PORT [MESSAGE]\n", argv[0]);
		return 2;
	}
	prepare(&c, resolve(argv[1], argv[2]));
	check(!rdma_connect(c.id, PATIENT), "rdma_connect");
	expect(c.id, RDMA_CM_EVENT_ESTABLISHED);

	snprintf(c.out, MESSAGE_SIZE, "%s", argc > 3 ? argv[3] : "hello");
	check(send_text(&c), "the send");
	check(receive_text(&c), "the receive");
	printf("answered: %s\n", c.in);

	rdma_disconnect(c.id);
	expect(c.id, RDMA_CM_EVENT_DISCONNECTED);
	release(&c);
	return 0;
}
