#include <sys/ipc.h>
struct shmid_ds;
#define SHM_R 0400
#define SHM_W 0200
#define SHM_HUGETLB 04000
int shmget(key_t, size_t, int), shmdt(const void *), shmctl(int, int, struct shmid_ds *);
void *shmat(int, const void *, int);
