/* Sends SMPs, as a subnet manager does. Step goes over this file. */
#ifndef SMP_H
#define SMP_H

#include <assert.h>
#include <infiniband/umad.h>
#include <string.h>

#define MAD_SIZE 256
#define CLASS_LID_ROUTED 0x01
#define METHOD_GET 0x01
#define METHOD_SET 0x02
#define NODE_INFO 0x0011
#define PKEY_TABLE 0x0016

struct smp {
	uint8_t base_version, mgmt_class, class_version, method;
	uint16_t status, unused;
	uint64_t tid;
	uint16_t attribute, reserved;
	uint32_t modifier;
	uint8_t key_and_padding[40];
	uint16_t data[96];
};

/* Returns a umad buffer with a request for the port that has this LID. */
static inline void *new_smp(int lid, int method, int attribute)
{
	void *buffer = umad_alloc(1, umad_size() + MAD_SIZE);

	assert(buffer);
	*(struct smp *)umad_get_mad(buffer) = (struct smp){
		.base_version = 1, .mgmt_class = CLASS_LID_ROUTED,
		.class_version = 1, .method = method,
		.tid = htobe64(1), .attribute = htons(attribute) };
	umad_set_addr(buffer, lid, 0, 0, 0);
	return buffer;
}

/* Makes `pkey` the only entry in the table of the port with this LID. */
static inline void set_only_pkey(int lid, uint16_t pkey)
{
	int port = umad_open_port(NULL, 0), length = MAD_SIZE;
	int agent = umad_register(port, CLASS_LID_ROUTED, 1, 0, NULL);
	void *buffer = new_smp(lid, METHOD_SET, PKEY_TABLE);
	struct smp *smp = umad_get_mad(buffer);

	smp->data[0] = htons(pkey);
	int sent = umad_send(port, agent, buffer, MAD_SIZE, 100, 3);
	assert(sent == 0);
	int receiver = umad_recv(port, buffer, &length, -1);
	assert(receiver == agent && !umad_status(buffer) && !smp->status);
	umad_free(buffer);
	umad_close_port(port);
}

#endif
