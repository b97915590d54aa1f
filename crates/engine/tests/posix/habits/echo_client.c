/* Sends each word that is typed, from one buffer. */
#include "link.h"

int main(int argc, char **argv)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id;
	struct addrinfo *server;
	MUST(!getaddrinfo(argv[1], argv[2], NULL, &server) && !rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	MUST(!rdma_resolve_addr(id, NULL, server->ai_addr, 500));
	next_event(channel, RDMA_CM_EVENT_ADDR_RESOLVED);
	MUST(!rdma_resolve_route(id, 500));
	next_event(channel, RDMA_CM_EVENT_ROUTE_RESOLVED);
	struct link *link = link_new(id);
#ifdef CARELESS
	struct rdma_conn_param parameters;
#else
	struct rdma_conn_param parameters = {};
#endif
	MUST(!rdma_connect(id, &parameters));
	next_event(channel, RDMA_CM_EVENT_ESTABLISHED);
	while (scanf("%31s", link->out) == 1) {
		link_send(link);
		while (!(one_completion(link->channel).opcode & IBV_WC_RECV)) {}
		MUST(!strcmp(link->in, link->out));
		link_receive(link);
	}
	rdma_disconnect(id);
	next_event(channel, RDMA_CM_EVENT_DISCONNECTED);
}
