#ifndef COMMON_ARRAY_H
#define COMMON_ARRAY_H

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For qsort's callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
