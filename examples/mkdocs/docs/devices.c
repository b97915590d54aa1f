#include <stdio.h>
#include <infiniband/verbs.h>

int main(void)
{
    int count;
    struct ibv_device **devices = ibv_get_device_list(&count);

    for (int i = 0; i < count; i++)
        printf("found %s\n", ibv_get_device_name(devices[i]));
    ibv_free_device_list(devices);
}
