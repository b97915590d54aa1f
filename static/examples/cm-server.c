/* Answers each client's message in capitals, one client at a time. */
#include <ctype.h>
#include "cm.h"

static void serve(struct rdma_cm_id *id)
{
	static struct connection c;

	prepare(&c, id);
	check(!rdma_accept(id, PATIENT), "rdma_accept");
	expect(id, RDMA_CM_EVENT_ESTABLISHED);

	check(receive_text(&c), "the receive");
	printf("asked: %s\n", c.in);
	for (int i = 0; i < MESSAGE_SIZE - 1; i++)
		c.out[i] = toupper((unsigned char)c.in[i]);
	send_text(&c); /* the client may hang up before its ACK is here */

	expect(id, RDMA_CM_EVENT_DISCONNECTED);
	rdma_disconnect(id);
	release(&c);
}

int main(void)
{
	struct rdma_cm_id *listener = listen_on(0);

	printf("listening on port %d\n", ntohs(rdma_get_src_port(listener)));
	for (;;) {
		struct rdma_cm_id *id =
			expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST);

		/* Its events must not be mixed with the next client's request. */
		struct rdma_event_channel *own = rdma_create_event_channel();
		check(own && !rdma_migrate_id(id, own), "rdma_migrate_id");
		serve(id);
		rdma_destroy_event_channel(own);
	}
}
