#include <sched.h>
#include <time.h>
typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef int pthread_once_t;
typedef volatile int pthread_spinlock_t;
typedef struct { int __detached, __spare; size_t __stack_size; long __rest[5]; } pthread_attr_t;
typedef struct { unsigned __owner, __depth; int __kind, __spare; long __rest[3]; } pthread_mutex_t;
typedef struct { void *__waiters; int __clock, __spare; long __rest[4]; } pthread_cond_t;
typedef struct { unsigned __writer, __readers; long __rest[6]; } pthread_rwlock_t;
typedef struct { void *__waiters; unsigned __count, __arrived; long __rest[2]; } pthread_barrier_t;
typedef struct { int __kind; } pthread_mutexattr_t;
typedef struct { int __clock; } pthread_condattr_t;
typedef struct { long __spare; } pthread_rwlockattr_t;
typedef struct { int __spare; } pthread_barrierattr_t;
#define PTHREAD_CREATE_JOINABLE 0
#define PTHREAD_CREATE_DETACHED 1
#define PTHREAD_MUTEX_NORMAL 0
#define PTHREAD_MUTEX_DEFAULT 0
#define PTHREAD_MUTEX_RECURSIVE 1
#define PTHREAD_MUTEX_RECURSIVE_NP 1
#define PTHREAD_MUTEX_ERRORCHECK 2
#define PTHREAD_MUTEX_ERRORCHECK_NP 2
#define PTHREAD_PROCESS_PRIVATE 0
#define PTHREAD_PROCESS_SHARED 1
#define PTHREAD_CANCEL_ENABLE 0
#define PTHREAD_CANCEL_DISABLE 1
#define PTHREAD_CANCEL_DEFERRED 0
#define PTHREAD_CANCEL_ASYNCHRONOUS 1
#define PTHREAD_CANCELED ((void *)-1)
#define PTHREAD_BARRIER_SERIAL_THREAD (-1)
#define PTHREAD_ONCE_INIT 0
#define PTHREAD_MUTEX_INITIALIZER { 0 }
#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP { 0, 0, PTHREAD_MUTEX_RECURSIVE }
#define PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP { 0, 0, PTHREAD_MUTEX_ERRORCHECK }
#define PTHREAD_COND_INITIALIZER { 0 }
#define PTHREAD_RWLOCK_INITIALIZER { 0 }
#define pthread_cleanup_push(routine, argument) do { __pthread_cleanup_push(routine, argument)
#define pthread_cleanup_pop(execute) __pthread_cleanup_pop(execute); } while (0)
int pthread_setschedparam(pthread_t, int, const struct sched_param *), pthread_kill(pthread_t, int);
