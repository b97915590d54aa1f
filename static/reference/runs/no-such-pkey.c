/* A P_Key is looked up that the subnet manager never gave this port. */
#include <arpa/inet.h>
#include "device.h"
#include "outcome.h"

#define PKEY 0x8001

int main(void)
{
	int index = ibv_get_pkey_index(open_pd()->context, 1, htons(PKEY));

	show_errno("ibv_get_pkey_index", index < 0);
	return 0;
}
