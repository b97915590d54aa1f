/* Not every index within the GID table holds a GID. */
#include "device.h"
#include "outcome.h"

int main(void)
{
	struct ibv_context *context = open_pd()->context;
	struct ibv_gid_entry entry;

	for (int index = 0; index < 5; index++) {
		printf("index %d, ", index);
		show_result("ibv_query_gid_ex",
			ibv_query_gid_ex(context, 1, index, &entry, 0));
	}
	return 0;
}
