/* Each macro prints one line. gcc's output is the expected one, so no test states a value. */
#pragma once
#include <stdio.h>

#define TYPE_NAME(e) _Generic((e), _Bool: "bool", char: "char", signed char: "signed char", \
	unsigned char: "unsigned char", short: "short", unsigned short: "unsigned short", int: "int", \
	unsigned: "unsigned", long: "long", unsigned long: "unsigned long", long long: "long long", \
	unsigned long long: "unsigned long long", float: "float", double: "double", \
	long double: "long double", default: "other")

#define INT(...) printf("%d: %s = (%s) %lld\n", __LINE__, #__VA_ARGS__, TYPE_NAME((__VA_ARGS__)), (long long)(__VA_ARGS__))
#define REAL(...) printf("%d: %s = (%s) %.17g\n", __LINE__, #__VA_ARGS__, TYPE_NAME((__VA_ARGS__)), (double)(__VA_ARGS__))
#define TEXT(...) printf("%d: %s\n", __LINE__, (const char *)(__VA_ARGS__))
#define LAYOUT(...) printf("%d: size %zu, alignment %zu\n", __LINE__, sizeof(__VA_ARGS__), _Alignof(__VA_ARGS__))
/* Only for objects whose padding is known to be zero. */
#define BYTES(...) show_bytes(__LINE__, &(__VA_ARGS__), sizeof(__VA_ARGS__))

static inline void show_bytes(int line, const volatile void *object, size_t size)
{
	printf("%d:", line);
	for (size_t i = 0; i < size; i++)
		printf(" %02x", ((const volatile unsigned char *)object)[i]);
	printf("\n");
}
