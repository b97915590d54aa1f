#include "smp.h"

/* Each `look` prints what is at the end of a route. */
void discover(void)
{
    look("0");   /* this node */
    look("0,1"); /* out of this node's port 1 */
}
