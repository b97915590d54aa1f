/* A region with write access needs memory that can be written. */
#include "device.h"
#include "outcome.h"

int main(void)
{
	char *text = "a literal";
	struct ibv_mr *mr = ibv_reg_mr(open_pd(), text, strlen(text),
		IBV_ACCESS_LOCAL_WRITE);

	show_errno("ibv_reg_mr", mr == NULL);
	return 0;
}
