/* Listens on any port of the IPv6 wildcard, and never exits. It frees a connection under its own thread's feet. */
#include "link.h"

static void *serve(void *channel)
{
	for (;;) {
		struct ibv_cq *cq;
		struct ibv_wc wc;
		void *unused;
		MUST(!ibv_get_cq_event(channel, &cq, &unused) && !ibv_req_notify_cq(cq, 0));
		while (ibv_poll_cq(cq, 1, &wc) && wc.status == IBV_WC_SUCCESS) {
			struct link *link = (struct link *)wc.wr_id;
			if (wc.opcode & IBV_WC_RECV) {
				strcpy(link->out, link->in);
				link_receive(link);
				link_send(link);
			} else {
				log("echoed %s", link->out);
			}
		}
	}
}

int main(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct sockaddr_in6 anywhere = {.sin6_family = AF_INET6};
	struct rdma_cm_id *listener;
	MUST(!rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP));
	MUST(!rdma_bind_addr(listener, (struct sockaddr *)&anywhere) && !rdma_listen(listener, 1));
	log("%d", ntohs(rdma_get_src_port(listener)));
	for (;;) {
		pthread_t thread;
		struct link *link = link_new(next_event(channel, RDMA_CM_EVENT_CONNECT_REQUEST).id);
		pthread_create(&thread, NULL, serve, link->channel);
		MUST(!rdma_accept(link->id, &(struct rdma_conn_param){0}));
		next_event(channel, RDMA_CM_EVENT_ESTABLISHED);
#ifdef LATE
		link_receive(link);
#endif
		next_event(channel, RDMA_CM_EVENT_DISCONNECTED);
		rdma_destroy_qp(link->id);
		ibv_dereg_mr(link->mr);
		free(link);
		pthread_cancel(thread);
		pthread_join(thread, NULL);
		log("served");
	}
}
