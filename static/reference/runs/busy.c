/* Objects must go in the reverse of the order in which they were made. */
#include "device.h"
#include "outcome.h"

int main(void)
{
	static char buffer[4096];
	struct ibv_pd *pd = open_pd();
	struct ibv_mr *mr = ibv_reg_mr(pd, buffer, sizeof buffer, 0);

	show_result("ibv_dealloc_pd", ibv_dealloc_pd(pd));
	show_result("ibv_dereg_mr", ibv_dereg_mr(mr));
	return 0;
}
