#include <sys/types.h>
typedef struct { unsigned __value; long __spare[3]; } sem_t;
#define SEM_FAILED ((sem_t *)0)
sem_t *sem_open(const char *, int, ...);
int sem_close(sem_t *), sem_unlink(const char *);
