#include <pthread.h>
#include <stdatomic.h>
#include "show.h"

#define ORDER __ATOMIC_SEQ_CST
#define BUILT_INS(Type) { Type x = 250, expected = 1; \
	INT(__sync_fetch_and_add(&x, 10)); INT(__sync_sub_and_fetch(&x, 1)); INT(__sync_fetch_and_or(&x, 8)); \
	INT(__sync_and_and_fetch(&x, 14)); INT(__sync_bool_compare_and_swap(&x, 0, 1)); INT(__sync_val_compare_and_swap(&x, x, 7)); \
	INT(__sync_lock_test_and_set(&x, 3)); __sync_lock_release(&x); INT(__atomic_load_n(&x, ORDER)); \
	__atomic_store_n(&x, 5, ORDER); INT(__atomic_exchange_n(&x, 6, ORDER)); INT(__atomic_xor_fetch(&x, 3, ORDER)); \
	INT(__atomic_fetch_sub(&x, 6, ORDER)); INT(__atomic_compare_exchange_n(&x, &expected, 9, 0, ORDER, ORDER)); INT(expected); \
	INT(__atomic_compare_exchange_n(&x, &expected, 9, 0, ORDER, ORDER)); INT(x); }

static _Atomic int by_operator;
static atomic_long by_function;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static int under_lock;
static _Thread_local int mine = 5;

static void *work(void *unused)
{
	for (int i = 0; i < 1000; i++) {
		by_operator++;
		by_operator += 2;
		atomic_fetch_add_explicit(&by_function, 1, memory_order_relaxed);
		while (atomic_flag_test_and_set(&lock))
			;
		int seen = under_lock;
		under_lock = seen + 1;
		atomic_flag_clear(&lock);
		mine++;
	}
	return (void *)(long)mine;
}

int main(void)
{
	BUILT_INS(unsigned char) BUILT_INS(int) BUILT_INS(unsigned long)
	__sync_synchronize();

	pthread_t threads[3];
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (int i = 0; i < 3; i++) {
		void *result;
		pthread_join(threads[i], &result);
		INT((long)result);
	}
	INT(by_operator); INT(atomic_load(&by_function)); INT(under_lock); INT(mine);

	_Atomic(short) small = 3;
	INT(small *= 5); INT(atomic_exchange(&small, 1)); INT(small--);
	return 0;
}
