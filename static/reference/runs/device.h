/* Opens the adapter, for a host with no peer. Step goes over this file. */
#ifndef DEVICE_H
#define DEVICE_H

#include <assert.h>
#include <infiniband/verbs.h>

static inline struct ibv_pd *open_pd(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	assert(devices && devices[0]);
	struct ibv_context *context = ibv_open_device(devices[0]);
	assert(context);
	ibv_free_device_list(devices);
	struct ibv_pd *pd = ibv_alloc_pd(context);
	assert(pd);
	return pd;
}

#endif
