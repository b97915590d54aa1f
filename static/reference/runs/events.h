/* Prints rdma_cm's events. Step goes over this file. */
#ifndef EVENTS_H
#define EVENTS_H

#include <unistd.h>
#include "cm.h"

#define PORT 7471
#define PORT_TEXT "7471"

/* Waits for the next event on the id's channel, and prints it. */
static inline void show_event(struct rdma_cm_id *id)
{
	struct rdma_cm_event *event;

	check(!rdma_get_cm_event(id->channel, &event), "rdma_get_cm_event");
	printf("event %d (%s), status %d\n", event->event,
		rdma_event_str(event->event), event->status);
	rdma_ack_cm_event(event);
}

/* The result lasts as long as the program. */
static inline struct sockaddr *address_of(const char *host)
{
	struct rdma_addrinfo *at, hints = { .ai_port_space = RDMA_PS_TCP };

	check(!rdma_getaddrinfo(host, PORT_TEXT, &hints, &at),
		"rdma_getaddrinfo");
	return at->ai_dst_addr;
}

/* Waits for a connection request, and returns its new id. */
static inline struct rdma_cm_id *next_request(struct rdma_cm_id *listener)
{
	return expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
}

/* Gives the id a QP, and accepts its request. */
static inline void accept_request(struct connection *c, struct rdma_cm_id *id)
{
	prepare(c, id);
	check(!rdma_accept(id, PATIENT), "rdma_accept");
}

/* Resolves the server, makes a QP and sends the request. */
static inline void ask(struct connection *c, const char *host, const char *port)
{
	prepare(c, resolve(host, port));
	check(!rdma_connect(c->id, PATIENT), "rdma_connect");
}

#endif
