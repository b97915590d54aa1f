/* The lab's manager runs on admin. The server asks it for a path. */
#include "path.h"

enum { ADMIN, SERVER };

int main(void)
{
    if (lab_host() == SERVER) {
        lab_begin();
        print_path();
        lab_done();
    }
    return 0;
}
