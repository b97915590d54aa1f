/* Each line that is typed goes to the other host. usage: chat [SERVER] */
#include <poll.h>
#include <unistd.h>
#include "cm.h"

#define PORT "7471"

static struct connection c;

static void establish(const char *server)
{
	if (server) {
		prepare(&c, resolve(server, PORT));
		check(!rdma_connect(c.id, PATIENT), "rdma_connect");
	} else {
		struct rdma_cm_id *listener = listen_on(atoi(PORT));

		prepare(&c, expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST));
		check(!rdma_accept(c.id, PATIENT), "rdma_accept");
	}
	expect(c.id, RDMA_CM_EVENT_ESTABLISHED);
}

/* Arm first and poll after, or a message in between would wake nobody. */
static void print_arrivals(void)
{
	struct ibv_wc wc;

	check(!ibv_req_notify_cq(c.id->recv_cq, 0), "ibv_req_notify_cq");
	while (ibv_poll_cq(c.id->recv_cq, 1, &wc) > 0 && !wc.status) {
		printf("peer: %.*s", (int)wc.byte_len, c.in);
		fflush(stdout);
		post_receive(&c);
	}
}

/* False once the input has ended. */
static int pass_on_input(void)
{
	ssize_t length = read(STDIN_FILENO, c.out, MESSAGE_SIZE - 1);

	if (length <= 0)
		return 0;
	c.out[length] = '\0';
	return send_text(&c);
}

int main(int argc, char **argv)
{
	establish(argc > 1 ? argv[1] : NULL);
	puts("connected");

	enum { COMPLETION, INPUT, HANG_UP };
	struct pollfd watched[] = {
		[COMPLETION] = { .fd = c.id->recv_cq_channel->fd, .events = POLLIN },
		[INPUT] = { .fd = STDIN_FILENO, .events = POLLIN },
		[HANG_UP] = { .fd = c.id->channel->fd, .events = POLLIN },
	};
	for (;;) {
		struct ibv_cq *cq;
		void *context;

		print_arrivals();
		check(poll(watched, 3, -1) > 0, "poll");
		if (watched[COMPLETION].revents) {
			check(!ibv_get_cq_event(c.id->recv_cq_channel, &cq, &context),
				"ibv_get_cq_event");
			ibv_ack_cq_events(cq, 1);
		} else if (watched[HANG_UP].revents || !pass_on_input()) {
			break;
		}
	}
	rdma_disconnect(c.id);
	expect(c.id, RDMA_CM_EVENT_DISCONNECTED);
	puts("disconnected");
	release(&c);
	return 0;
}
