/* Replace this with your own program. */
#include <infiniband/verbs.h>
#include <stdio.h>

int main(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	printf("found %s\n", ibv_get_device_name(devices[0]));
	ibv_free_device_list(devices);
	return 0;
}
