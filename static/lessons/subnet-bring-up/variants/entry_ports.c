#include "smp.h"

#define ADMIN  "0"
#define LEFT   "0,1"
#define RIGHT  "0,1,3"
#define SERVER "0,1,3,4"

void assign_lids(void)
{
    set_lid(ADMIN, 1);
    set_lid(LEFT, 2);
    set_lid(RIGHT, 3);
    set_lid(SERVER, 4);
}

void fill_tables(void)
{
    /* forward(which switch, for which LID, out of which port); */
    forward(LEFT, 4, 1);
    forward(RIGHT, 4, 2);
    forward(RIGHT, 1, 4);
    forward(LEFT, 1, 3);
}

void activate(void)
{
    const char *nodes[] = {ADMIN, LEFT, RIGHT, SERVER};

    for (int i = 0; i < 4; i++)
        set_state(nodes[i], IBV_PORT_ARMED);
    for (int i = 0; i < 4; i++)
        set_state(nodes[i], IBV_PORT_ACTIVE);
}
